//! The result of compiling a module: an image, and the target that it is for.

use terrace_ir::{Diagnostic, Result};
use terrace_native::internal::{Binding, Definition, Place, Referent, Relocation, RelocationKind, Section};
use terrace_native::{Executable, Image};

use crate::Target;
use crate::machine::{Anchor, Assembled};
use crate::ssa::Function;

/// The machine code and the data of a module. The code is position-independent.
#[derive(Debug)]
pub struct Code {
    pub(crate) target: Target,
    pub(crate) image: Image,
}

impl Code {
    /// The sections, symbols and relocations, from which [`Image::object_file`] writes an object.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// The image alone.
    pub fn into_image(self) -> Image {
        self.image
    }

    /// Maps the code into this process. Fails if the processor cannot run it, or if neither the process nor the math
    /// library defines a symbol that it uses.
    pub fn load(&self) -> Result<Executable> {
        self.target.runs_on_host().map_err(|error| Diagnostic::error(self.image.loc(), error.to_string()))?;
        self.image.load()
    }

    pub(crate) fn add_function(&mut self, name: &str, binding: Binding, function: &Function, assembled: Assembled) {
        let start = self.image.append(Section::Text, &assembled.bytes, Assembled::ALIGN);
        let tables: Vec<Place> = assembled.tables.iter().map(|targets| self.add_table(start, targets)).collect();
        let mut pooled = vec![None; function.constants.len()];
        for reference in &assembled.references {
            let (kind, referent) = match reference.anchor {
                Anchor::Constant(index) => {
                    let bytes = &function.constants[index as usize];
                    let pool = || self.image.append(Section::ReadOnly, bytes, bytes.len());
                    (RelocationKind::Relative, Referent::Place(*pooled[index as usize].get_or_insert_with(pool)))
                }
                Anchor::Table(index) => (RelocationKind::Relative, Referent::Place(tables[index as usize])),
                Anchor::Symbol(index) | Anchor::Callee(index) => {
                    let (symbol, &loc) = function.symbols.get_index(index as usize).expect("the function names it");
                    let kind = match reference.anchor {
                        Anchor::Callee(_) => RelocationKind::Call,
                        _ if symbol.indirect => RelocationKind::TableEntry,
                        _ => RelocationKind::Relative,
                    };
                    (kind, Referent::Symbol(symbol.clone(), loc))
                }
                _ => unreachable!("the frame's addresses need no relocation"),
            };
            let (at, addend) = (start.after(reference.offset), reference.addend);
            self.image.relocate(Relocation { at, kind, referent, addend });
        }
        let definition = Definition { start, size: assembled.bytes.len(), binding, loc: function.loc };
        self.image.define_function(name, definition, assembled.debug);
    }

    /// Adds a jump table, whose entries are the distances from its start to `targets` in the function at `code`.
    fn add_table(&mut self, code: Place, targets: &[usize]) -> Place {
        let table = self.image.append(Section::ReadOnly, &vec![0; 4 * targets.len()], 4);
        for (offset, &target) in (0..).step_by(4).zip(targets) {
            let (kind, referent) = (RelocationKind::Relative, Referent::Place(code.after(target)));
            self.image.relocate(Relocation { at: table.after(offset), kind, referent, addend: offset as i64 });
        }
        table
    }
}
