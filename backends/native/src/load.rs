//! Maps an image into this process, links it against the C library, and calls it.
//!
//! No page is ever both writable and executable: the image is filled in and relocated first, and protected after.

#![allow(unsafe_code, reason = "mapping and calling machine code is this module's job")]

use std::ffi::{CString, c_void};
use std::ops::Range;
use std::sync::Once;

use indexmap::{IndexMap, IndexSet};
use memmap2::{MmapMut, MmapRaw};
use terrace_ir::{Diagnostic, Loc, Result};

use crate::image::PAGE;
use crate::{Image, Place, Referent, RelocationKind, Section, Symbol};

/// Searched for a symbol that the process does not have: the math library, and the compiler's runtime.
const LIBRARIES: [&std::ffi::CStr; 2] = [c"libm.so.6", c"libgcc_s.so.1"];

/// Code that is ready to run. Its globals live as long as it does.
///
/// The module's constructors run before the first call. If they have, its destructors run when this is dropped.
pub struct Executable {
    image: MmapRaw,
    functions: IndexMap<String, usize>,
    constructors: Vec<usize>,
    destructors: Vec<usize>,
    started: Once,
}

/// A function of an [`Executable`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    address: usize,
    executable: &'a Executable,
}

/// Where each section starts in the mapping. The table of addresses follows the read-only data.
struct Layout {
    starts: [usize; 5],
    table: usize,
    size: usize,
}

impl Layout {
    fn new(image: &Image, entries: usize) -> Layout {
        let after = |start: usize, section| (start + image.size(section)).next_multiple_of(PAGE);
        let read_only = after(0, Section::Text);
        let relocated = after(read_only, Section::ReadOnly);
        let table = (relocated + image.size(Section::Relocated)).next_multiple_of(8);
        let data = (table + 8 * entries).next_multiple_of(PAGE);
        let zeroed = after(data, Section::Data);
        Layout { starts: [0, read_only, relocated, data, zeroed], table, size: zeroed + image.zeroed.max(1) }
    }

    fn offset(&self, place: Place) -> usize {
        self.starts[place.section as usize] + place.offset
    }
}

/// An image on its way into memory.
struct Loader<'a> {
    image: &'a Image,
    layout: Layout,
    base: usize,
    externals: IndexMap<&'a str, usize>,
}

impl Image {
    /// Maps the image into this process, whose processor the back end has checked. Fails if neither the process nor
    /// the math library defines a symbol that it uses.
    pub fn load(&self) -> Result<Executable> {
        let tabled = self.relocations.iter().filter_map(|relocation| match &relocation.referent {
            Referent::Symbol(symbol, _) if relocation.kind == RelocationKind::TableEntry => Some(symbol),
            _ => None,
        });
        let table: IndexSet<&Symbol> = tabled.collect();
        let layout = Layout::new(self, table.len());
        let failed = |error| Diagnostic::error(self.loc, format!("cannot map the compiled code: {error}"));
        let mut memory = MmapMut::map_anon(layout.size).map_err(failed)?;
        for (contents, start) in self.contents.iter().zip(layout.starts) {
            memory[start..][..contents.len()].copy_from_slice(contents);
        }
        let mut loader = Loader { image: self, layout, base: memory.as_ptr() as usize, externals: IndexMap::new() };
        loader.relocate(&mut memory, &table)?;
        let [constructors, destructors] = [&self.constructors, &self.destructors]
            .map(|hooks| hooks.iter().map(|(symbol, loc)| loader.address(symbol, *loc)).collect::<Result<Vec<_>>>());

        let (image, layout) = (MmapRaw::from(memory), loader.layout);
        let [text, read_only, _, data, _] = layout.starts;
        protect(&image, text..read_only, libc::PROT_READ | libc::PROT_EXEC).map_err(failed)?;
        protect(&image, read_only..data, libc::PROT_READ).map_err(failed)?;
        let functions = self.definitions.iter().filter(|(_, definition)| definition.start.section == Section::Text);
        let functions = functions.map(|(name, definition)| (name.clone(), layout.offset(definition.start))).collect();
        Ok(Executable {
            image,
            functions,
            constructors: constructors?,
            destructors: destructors?,
            started: Once::new(),
        })
    }
}

impl<'a> Loader<'a> {
    fn address(&mut self, symbol: &'a Symbol, loc: Loc) -> Result<usize> {
        let name = symbol.name.as_str();
        let address = match self.image.definitions.get(name).filter(|_| !symbol.external) {
            Some(definition) => self.base + self.layout.offset(definition.start),
            None => *self.externals.entry(name).or_insert_with(|| find_symbol(name)),
        };
        if address == 0 && !symbol.optional {
            let message = format!("undefined symbol '{name}': neither the module nor the C library defines it");
            return Err(Diagnostic::error(loc, message));
        }
        Ok(address)
    }

    fn relocate(&mut self, memory: &mut [u8], table: &IndexSet<&Symbol>) -> Result<()> {
        for relocation in &self.image.relocations {
            let address = match &relocation.referent {
                &Referent::Place(place) => self.base + self.layout.offset(place),
                Referent::Symbol(symbol, loc) if relocation.kind == RelocationKind::TableEntry => {
                    let entry = self.layout.table + 8 * table.get_index_of(symbol).expect("it was listed");
                    memory[entry..][..8].copy_from_slice(&(self.address(symbol, *loc)? as u64).to_ne_bytes());
                    self.base + entry
                }
                Referent::Symbol(symbol, loc) => self.address(symbol, *loc)?,
            };
            let (at, value) = (self.layout.offset(relocation.at), (address as i64).wrapping_add(relocation.addend));
            if relocation.kind == RelocationKind::Absolute {
                memory[at..][..8].copy_from_slice(&value.to_ne_bytes());
            } else {
                let too_far =
                    |_| Diagnostic::error(self.image.loc, "the module's code and globals span more than 2 GiB");
                let distance = i32::try_from(value.wrapping_sub((self.base + at) as i64)).map_err(too_far)?;
                memory[at..][..4].copy_from_slice(&distance.to_ne_bytes());
            }
        }
        Ok(())
    }
}

fn protect(image: &MmapRaw, pages: Range<usize>, protection: libc::c_int) -> std::io::Result<()> {
    // SAFETY: the pages are inside the mapping, to which no reference exists.
    let status = unsafe { libc::mprotect(image.as_mut_ptr().add(pages.start).cast(), pages.len(), protection) };
    if status == 0 { Ok(()) } else { Err(std::io::Error::last_os_error()) }
}

/// The address of `name` in this process, or 0.
fn find_symbol(name: &str) -> usize {
    let find = |name: CString| {
        // SAFETY: the names end in a zero byte, and these system libraries are safe to load. They stay loaded.
        let libraries = LIBRARIES.iter().map(|library| unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_NOW) });
        let handles = std::iter::once(libc::RTLD_DEFAULT).chain(libraries.filter(|handle| !handle.is_null()));
        // SAFETY: each handle is valid.
        handles.map(|handle| unsafe { libc::dlsym(handle, name.as_ptr()) } as usize).find(|&address| address != 0)
    };
    CString::new(name).ok().and_then(find).unwrap_or(0)
}

/// # Safety
/// Each of `hooks` must be null, or the address of a function that needs no arguments and is safe to call.
unsafe fn run_hooks<'a>(hooks: impl Iterator<Item = &'a usize>) {
    for &address in hooks.filter(|&&address| address != 0) {
        // SAFETY: the caller vouches for it.
        unsafe { std::mem::transmute::<usize, unsafe extern "C" fn()>(address)() };
    }
}

impl Executable {
    /// The function that the module defines as `name`.
    pub fn function(&self, name: &str) -> Option<Entry<'_>> {
        let address = self.image.as_ptr() as usize + self.functions.get(name)?;
        Some(Entry { address, executable: self })
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        if self.started.is_completed() && !self.destructors.is_empty() {
            // SAFETY: whoever called a function has vouched for the whole program.
            unsafe { run_hooks(self.destructors.iter().rev()) };
            flush_c_output();
        }
    }
}

impl Entry<'_> {
    /// Calls the function as `void f(void **slots)`.
    ///
    /// # Safety
    /// The function must have that signature, and `slots` must be what it expects. The compiled program can do
    /// anything that C can, so the caller vouches for it.
    pub unsafe fn call(&self, slots: &mut [*mut c_void]) {
        // SAFETY: the addresses are those of functions in executable memory that outlives `self`; the caller vouches
        // for the rest.
        unsafe {
            self.executable.started.call_once(|| run_hooks(self.executable.constructors.iter()));
            let function = std::mem::transmute::<usize, unsafe extern "C" fn(*mut *mut c_void)>(self.address);
            function(slots.as_mut_ptr());
        }
    }
}

/// Writes out what compiled code has printed through the C library, so that it comes before whatever Rust prints next.
pub fn flush_c_output() {
    // SAFETY: a null stream asks for all open streams.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
