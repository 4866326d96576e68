//! Maps code into this process, links it against the C library, and calls it.
//!
//! No page is ever both writable and executable: the image is filled in and relocated first, and protected after.

#![allow(unsafe_code, reason = "mapping and calling machine code is this module's job")]

use std::ffi::{CString, c_void};
use std::marker::PhantomData;
use std::ops::Range;

use indexmap::IndexMap;
use memmap2::{MmapMut, MmapRaw};
use terrace_ir::{Diagnostic, Loc, Result};

use crate::code::{Code, PAGE, Place, Referent, RelocationKind, Section};

/// Searched for a symbol that the process does not have: the math library, and the runtime for 128-bit integers.
const LIBRARIES: [&std::ffi::CStr; 2] = [c"libm.so.6", c"libgcc_s.so.1"];

/// Code that is ready to run. Its globals live as long as it does.
pub struct Executable {
    image: MmapRaw,
    functions: IndexMap<String, usize>,
}

/// A function of an [`Executable`].
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    address: usize,
    executable: PhantomData<&'a Executable>,
}

/// Where each section starts in the image. The table of external addresses follows the read-only data.
struct Layout {
    starts: [usize; 4],
    table: usize,
    size: usize,
}

impl Layout {
    fn new(code: &Code, externals: usize) -> Layout {
        let read_only = code.size(Section::Text).next_multiple_of(PAGE);
        let table = (read_only + code.size(Section::ReadOnly)).next_multiple_of(8);
        let data = (table + 8 * externals).next_multiple_of(PAGE);
        let zeroed = (data + code.size(Section::Data)).next_multiple_of(PAGE);
        Layout { starts: [0, read_only, data, zeroed], table, size: zeroed + code.size(Section::Zeroed).max(1) }
    }

    fn offset(&self, place: Place) -> usize {
        self.starts[place.section as usize] + place.offset
    }
}

impl Code {
    /// Maps the code into this process. Fails if the processor cannot run it, or if neither the process nor the math
    /// library defines a symbol that it uses.
    pub fn load(&self) -> Result<Executable> {
        self.target.runs_on_host().map_err(|error| Diagnostic::error(self.loc, error.to_string()))?;
        let externals = self.find_externals()?;
        let layout = Layout::new(self, externals.len());
        let failed = |error| Diagnostic::error(self.loc, format!("cannot map the compiled code: {error}"));
        let mut image = MmapMut::map_anon(layout.size).map_err(failed)?;
        for (contents, start) in self.contents.iter().zip(layout.starts) {
            image[start..][..contents.len()].copy_from_slice(contents);
        }
        for (entry, address) in image[layout.table..].chunks_exact_mut(8).zip(externals.values()) {
            entry.copy_from_slice(&(*address as u64).to_le_bytes());
        }
        self.relocate(&mut image, &layout, &externals)?;

        let image = MmapRaw::from(image);
        let [text, read_only, data, _] = layout.starts;
        protect(&image, text..read_only, libc::PROT_READ | libc::PROT_EXEC).map_err(failed)?;
        protect(&image, read_only..data, libc::PROT_READ).map_err(failed)?;
        let functions = self.definitions.iter().filter(|(_, definition)| definition.start.section == Section::Text);
        let functions = functions.map(|(name, definition)| (name.clone(), layout.offset(definition.start))).collect();
        Ok(Executable { image, functions })
    }

    fn find_externals(&self) -> Result<IndexMap<&str, usize>> {
        let mut externals = IndexMap::new();
        for relocation in &self.relocations {
            if let Referent::Symbol(symbol, loc) = &relocation.referent
                && symbol.external
                && !externals.contains_key(symbol.name.as_str())
            {
                externals.insert(symbol.name.as_str(), find_symbol(&symbol.name, *loc)?);
            }
        }
        Ok(externals)
    }

    fn relocate(&self, image: &mut [u8], layout: &Layout, externals: &IndexMap<&str, usize>) -> Result<()> {
        let base = image.as_ptr() as usize;
        for relocation in &self.relocations {
            let address = match &relocation.referent {
                &Referent::Constant(offset) => base + layout.offset(Place { section: Section::ReadOnly, offset }),
                Referent::Symbol(symbol, _) if symbol.external => {
                    let (entry, _, &address) = externals.get_full(symbol.name.as_str()).expect("it was looked up");
                    if relocation.kind == RelocationKind::TableEntry {
                        base + layout.table + 8 * entry
                    } else {
                        address
                    }
                }
                Referent::Symbol(symbol, _) => base + layout.offset(self.definitions[&symbol.name].start),
            };
            let (at, value) = (layout.offset(relocation.at), (address as i64).wrapping_add(relocation.addend));
            if relocation.kind == RelocationKind::Absolute {
                image[at..][..8].copy_from_slice(&value.to_le_bytes());
            } else {
                let too_far = |_| Diagnostic::error(self.loc, "the module's code and globals span more than 2 GiB");
                let distance = i32::try_from(value - (base + at) as i64).map_err(too_far)?;
                image[at..][..4].copy_from_slice(&distance.to_le_bytes());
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

fn find_symbol(name: &str, loc: Loc) -> Result<usize> {
    let find = |name: CString| {
        // SAFETY: the names end in a zero byte, and these system libraries are safe to load. They stay loaded.
        let libraries = LIBRARIES.iter().map(|library| unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_NOW) });
        let handles = std::iter::once(libc::RTLD_DEFAULT).chain(libraries.filter(|handle| !handle.is_null()));
        // SAFETY: each handle is valid.
        handles.map(|handle| unsafe { libc::dlsym(handle, name.as_ptr()) } as usize).find(|&address| address != 0)
    };
    let message = || format!("undefined symbol '{name}': neither the module nor the C library defines it");
    CString::new(name).ok().and_then(find).ok_or_else(|| Diagnostic::error(loc, message()))
}

impl Executable {
    /// The function that the module defines as `name`.
    pub fn function(&self, name: &str) -> Option<Entry<'_>> {
        let address = self.image.as_ptr() as usize + self.functions.get(name)?;
        Some(Entry { address, executable: PhantomData })
    }
}

impl Entry<'_> {
    /// Calls the function as `void f(void **slots)`.
    ///
    /// # Safety
    /// The function must have that signature, and `slots` must be what it expects. The compiled program can do
    /// anything that C can, so the caller vouches for it.
    pub unsafe fn call(&self, slots: &mut [*mut c_void]) {
        // SAFETY: the address is that of a function in executable memory that outlives `self`; the caller vouches for
        // the rest.
        unsafe {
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
