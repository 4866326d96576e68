//! What a pass is, and finding one by name.

use super::PassContext;
use crate::def::OpDef;
use crate::{Ir, Op, Result};

/// The work of a pass.
pub trait Run: Send + Sync + 'static {
    /// Transforms what `op` holds.
    ///
    /// Unless `op` is the outermost op, other threads may be working on its siblings. The pass may then read the ops
    /// around `op` and the siblings' attributes, but of the siblings' regions only whether they are empty. Outside its own
    /// regions it may change only the attributes of `op`, and ask for declarations with [`Ir::declare_symbol`].
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()>;
}

/// A pass with its options. Only `#[derive(Pass)]` implements it.
pub trait Pass: Run {
    /// The description of this kind of pass.
    fn def(&self) -> &'static PassDef;

    /// Sets the option at `position` of the definition from its text, or says what was expected.
    #[doc(hidden)]
    fn set_option(&mut self, position: usize, text: &str) -> Result<(), String>;

    /// The text of the option at `position` of the definition; `None` if it is unset.
    #[doc(hidden)]
    fn option(&self, position: usize) -> Option<String>;
}

/// Describes a kind of pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct PassDef {
    /// The name in pipelines and on the command line.
    pub name: &'static str,
    /// The name of the Rust type.
    pub type_name: &'static str,
    /// The description, in Markdown.
    pub doc: &'static str,
    /// The ops that it runs on.
    pub anchor: Anchor,
    /// Its options.
    pub options: &'static [OptionDef],
    /// Makes the pass with all options at their defaults.
    pub create: fn() -> Box<dyn Pass>,
}

impl PassDef {
    /// What the derive calls.
    #[doc(hidden)]
    pub const fn new(
        name: &'static str,
        type_name: &'static str,
        doc: &'static str,
        anchor: Anchor,
        options: &'static [OptionDef],
        create: fn() -> Box<dyn Pass>,
    ) -> Self {
        Self { name, type_name, doc, anchor, options, create }
    }
}

/// Describes an option of a pass.
#[derive(Debug)]
#[non_exhaustive]
pub struct OptionDef {
    /// The name in the text.
    pub name: &'static str,
    /// The description.
    pub doc: &'static str,
}

impl OptionDef {
    /// What the derive calls.
    #[doc(hidden)]
    pub const fn new(name: &'static str, doc: &'static str) -> Self {
        Self { name, doc }
    }
}

/// The ops that a pass runs on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Anchor {
    /// Any op.
    Any,
    /// The op with this name.
    Named(&'static str),
    /// The ops whose definitions pass a test, such as those with an interface.
    Covered(fn(&'static OpDef) -> bool),
}

impl Anchor {
    /// Whether the pass can run on the ops of `def`.
    pub fn accepts(self, def: &'static OpDef) -> bool {
        match self {
            Self::Any => true,
            Self::Named(name) => def.name == name,
            Self::Covered(covers) => covers(def),
        }
    }
}

/// A pass that the derive hands to the registry.
#[doc(hidden)]
pub struct Registered(pub &'static PassDef);

inventory::collect!(Registered);

/// All passes of the crates that the program links, sorted by name.
pub fn registered() -> Vec<&'static PassDef> {
    let mut all: Vec<_> = inventory::iter::<Registered>.into_iter().map(|it| it.0).collect();
    all.sort_by_key(|def| def.name);
    all
}

/// The pass called `name`.
///
/// # Panics
/// If two passes have that name.
pub fn find(name: &str) -> Option<&'static PassDef> {
    let mut found = inventory::iter::<Registered>.into_iter().map(|it| it.0).filter(|def| def.name == name);
    let first = found.next();
    assert!(found.next().is_none(), "two passes are named `{name}`");
    first
}
