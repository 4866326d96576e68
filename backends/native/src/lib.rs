//! The part of a native back end that does not depend on the instruction set.
//!
//! A back end reads a module, compiles its functions into an [`Image`], and adds its data. The image
//! is then loaded into this process, or written as an object file for the system's [`Linker`].
//!
//! | Module | Job |
//! |---|---|
//! | `triple` | Names machines and systems |
//! | `module` | Lists the definitions of a module in the `llvm` dialect, and says how each symbol is reached |
//! | `import` | Walks the ops of a function, and takes structs and arrays apart |
//! | `lower` | Says what a back end must be able to build, and makes all other operations of that |
//! | `data`, `sections` | Give each global a place, in the usual sections or in one that it names |
//! | `evaluate`, `numbers`, `encode` | Work out the initial values of globals, and write them as bytes |
//! | `image` | Holds sections, symbols, relocations, lines and frames |
//! | `load`, `patch` | Map, link and call an image in this process |
//! | `elf`, `dwarf` | Write an object file, with line tables and unwinding rules |
//! | `link` | Runs the C compiler as a linker |

mod data;
mod dwarf;
mod elf;
mod encode;
mod evaluate;
mod image;
mod import;
mod link;
mod load;
mod lower;
mod module;
mod numbers;
mod patch;
mod sections;
mod triple;

pub use crate::image::Image;
pub use crate::link::{LinkError, Linker, Product};
pub use crate::load::{Entry, Executable};
pub use crate::triple::{Architecture, System, TargetError, Triple};

/// What the back ends are built on. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::image::{
        Binding, Definition, FrameRule, Function, Place, Referent, Relocation, RelocationKind, Section, Symbol,
    };
    pub use crate::load::flush_c_output;
    pub use crate::module::Module;

    pub mod import {
        pub use crate::import::function;
    }

    pub mod lower {
        pub use crate::lower::*;
    }
}
