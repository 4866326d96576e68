//! Maps an image into this process, links it against the C library, and calls it.
//!
//! No page is ever both writable and executable: the image is filled in and relocated first, and protected after.

#![allow(unsafe_code, reason = "mapping and calling machine code is this module's job")]

use std::ffi::{CString, c_void};
use std::fmt;
use std::ops::Range;
use std::sync::Once;

use indexmap::{IndexMap, IndexSet};
use memmap2::{MmapMut, MmapRaw};
use terrace_ir::{Diagnostic, Loc, Result};

use crate::image::{PAGE, Place, Referent, Relocation, RelocationKind, Section, Symbol};
use crate::patch::STUB_BYTES;
use crate::{Image, Triple};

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

impl fmt::Debug for Executable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executable").field("functions", &self.functions.keys()).finish_non_exhaustive()
    }
}

/// A function of an [`Executable`].
#[derive(Clone, Copy, Debug)]
pub struct Entry<'a> {
    address: usize,
    executable: &'a Executable,
}

/// Where each section starts in the mapping. Stubs follow the code, and the table of addresses the read-only data.
struct Layout {
    starts: [usize; 5],
    stubs: usize,
    table: usize,
    size: usize,
}

impl Layout {
    fn new(image: &Image, stub_count: usize, entries: usize) -> Layout {
        // SAFETY: this only reads a number.
        let page = usize::try_from(unsafe { libc::sysconf(libc::_SC_PAGESIZE) }).map_or(PAGE, |size| size.max(PAGE));
        let after = |start: usize, section| (start + image.size(section)).next_multiple_of(PAGE);
        let stubs = image.size(Section::Text).next_multiple_of(8);
        let read_only = (stubs + STUB_BYTES * stub_count).next_multiple_of(page);
        let relocated = after(read_only, Section::ReadOnly);
        let table = (relocated + image.size(Section::Relocated)).next_multiple_of(8);
        let data = (table + 8 * entries).next_multiple_of(page);
        let zeroed = after(data, Section::Data);
        Layout { starts: [0, read_only, relocated, data, zeroed], stubs, table, size: zeroed + image.zeroed.max(1) }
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
    /// The external functions that are called, each through a stub.
    stubs: IndexSet<&'a Symbol>,
    table: IndexSet<&'a Symbol>,
}

impl Image {
    /// Maps the image into this process, whose processor the back end has checked. Fails if neither the process nor
    /// the math library defines a symbol that it uses.
    pub fn load(&self) -> Result<Executable> {
        self.load_with(&[])
    }

    /// As [`load`](Self::load), but an external symbol that `supplied` names has the address given there.
    pub fn load_with(&self, supplied: &[(&str, usize)]) -> Result<Executable> {
        if Triple::host().is_none_or(|host| host.architecture != self.architecture) {
            let message = format!("this machine cannot run code for {}", self.architecture.name());
            return Err(Diagnostic::error(self.loc, message));
        }
        let named_by = |kind| {
            self.relocations.iter().filter_map(move |relocation| match &relocation.referent {
                Referent::Symbol(symbol, _) if relocation.kind == kind => Some(symbol),
                _ => None,
            })
        };
        let stubs: IndexSet<&Symbol> = named_by(RelocationKind::Call).filter(|symbol| symbol.external).collect();
        let table: IndexSet<&Symbol> = named_by(RelocationKind::TableEntry).collect();
        let layout = Layout::new(self, stubs.len(), table.len());
        let failed = |error| Diagnostic::error(self.loc, format!("cannot map the compiled code: {error}"));
        let mut memory = MmapMut::map_anon(layout.size).map_err(failed)?;
        for (contents, start) in self.contents.iter().zip(layout.starts) {
            memory[start..][..contents.len()].copy_from_slice(contents);
        }
        let (base, externals) = (memory.as_ptr() as usize, supplied.iter().copied().collect());
        let mut loader = Loader { image: self, layout, base, externals, stubs, table };
        self.relocations.iter().try_for_each(|relocation| loader.relocate(&mut memory, relocation))?;
        let [constructors, destructors] = [&self.constructors, &self.destructors]
            .map(|hooks| hooks.iter().map(|(symbol, loc)| loader.address(symbol, *loc)).collect::<Result<Vec<_>>>());

        let listed = |kind: &str| loader.listed_hooks(&memory, kind);
        let constructors = [listed(".preinit_array"), listed(".init_array"), constructors?].concat();
        let destructors = [listed(".fini_array"), destructors?].concat();

        let (image, layout) = (MmapRaw::from(memory), loader.layout);
        let [text, read_only, _, data, _] = layout.starts;
        protect(&image, text..read_only, libc::PROT_READ | libc::PROT_EXEC).map_err(failed)?;
        protect(&image, read_only..data, libc::PROT_READ).map_err(failed)?;
        #[cfg(any(target_arch = "aarch64", target_arch = "riscv64"))]
        flush_instruction_caches(&image, read_only);
        let functions = self.definitions.iter().filter(|(_, definition)| definition.start.section == Section::Text);
        let functions = functions.map(|(name, definition)| (name.clone(), layout.offset(definition.start))).collect();
        Ok(Executable { image, functions, constructors, destructors, started: Once::new() })
    }
}

impl<'a> Loader<'a> {
    fn address(&mut self, symbol: &'a Symbol, loc: Loc) -> Result<usize> {
        let name = symbol.name.as_str();
        let address = match self.image.definitions.get(name).filter(|_| !symbol.external) {
            Some(definition) => self.base + self.layout.offset(definition.start),
            None if let Some(bound) = self.image.section_bound(name) => self.base + self.layout.offset(bound),
            None => *self.externals.entry(name).or_insert_with(|| find_symbol(name)),
        };
        if address == 0 && !symbol.optional {
            let message = format!("undefined symbol '{name}': neither the module nor the C library defines it");
            return Err(Diagnostic::error(loc, message));
        }
        Ok(address)
    }

    /// The addresses in the sections of `kind`, whose names may end in a priority.
    fn listed_hooks(&self, memory: &[u8], kind: &str) -> Vec<usize> {
        let mut spans: Vec<_> =
            self.image.spans.iter().filter(|it| it.is(kind) && it.start.section != Section::Text).collect();
        let priority = |name: &[u8]| str::from_utf8(name.get(kind.len() + 1..)?).ok()?.parse::<u32>().ok();
        spans.sort_by_key(|span| priority(&span.name).unwrap_or(u32::MAX));
        let words = spans.iter().flat_map(|span| memory[self.layout.offset(span.start)..][..span.size].as_chunks().0);
        words.map(|&word| u64::from_ne_bytes(word) as usize).filter(|&address| address != 0).collect()
    }

    fn relocate(&mut self, memory: &mut [u8], relocation: &'a Relocation) -> Result<()> {
        let architecture = self.image.architecture;
        let address = match (&relocation.referent, relocation.kind) {
            (&Referent::Place(place), _) => self.base + self.layout.offset(place),
            (Referent::Symbol(symbol, loc), RelocationKind::TableEntry) => {
                let entry = self.layout.table + 8 * self.table.get_index_of(symbol).expect("it was listed");
                memory[entry..][..8].copy_from_slice(&(self.address(symbol, *loc)? as u64).to_ne_bytes());
                self.base + entry
            }
            (Referent::Symbol(symbol, loc), RelocationKind::Call) if let Some(at) = self.stubs.get_index_of(symbol) => {
                let (stub, code) =
                    (self.layout.stubs + STUB_BYTES * at, architecture.stub(self.address(symbol, *loc)? as u64));
                memory[stub..][..code.len()].copy_from_slice(&code);
                self.base + stub
            }
            (Referent::Symbol(symbol, loc), _) => self.address(symbol, *loc)?,
        };
        let (at, to) = (self.layout.offset(relocation.at), (address as u64).wrapping_add_signed(relocation.addend));
        let patched = architecture.patch(relocation.kind, &mut memory[at..], (self.base + at) as u64, to);
        patched.ok_or_else(|| Diagnostic::error(self.image.loc, "the module's code and globals are too far apart"))
    }
}

/// Makes every core fetch the first `bytes` of `image` anew. x86-64 and s390x see to that themselves.
#[cfg(any(target_arch = "aarch64", target_arch = "riscv64"))]
fn flush_instruction_caches(image: &MmapRaw, bytes: usize) {
    unsafe extern "C" {
        #[cfg_attr(target_arch = "aarch64", link_name = "__clear_cache")]
        #[cfg_attr(target_arch = "riscv64", link_name = "__riscv_flush_icache")]
        fn flush(start: *const u8, end: *const u8, flags: libc::c_ulong);
    }
    // SAFETY: the range is mapped and readable. `__clear_cache` takes no flags, and ignores their register.
    unsafe { flush(image.as_ptr(), image.as_ptr().add(bytes), 0) };
}

fn protect(image: &MmapRaw, pages: Range<usize>, protection: libc::c_int) -> std::io::Result<()> {
    // qemu-user refuses an empty range.
    if pages.is_empty() {
        return Ok(());
    }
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
