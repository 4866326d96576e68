//! `gpu.launch`, a kernel that is written where it is launched.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::TokenType;
use crate::asynchronous::Async;
use crate::attributions::{self, Attributions};

/// Runs its body in each thread of a grid of blocks.
///
/// The arguments of the body are, three of each: the block's position, the thread's position, the grid's size and the
/// block's size; with clusters, the cluster's position and size. Then come the buffers that the body declares.
#[derive(Op)]
#[op(name = "gpu.launch", syntax, verify, canonicalize(FixPositionsInUnitDims), no_builder)]
#[op(traits(AffineScope, AutomaticAllocationScope, RecursiveMemoryEffects))]
pub struct Launch {
    dependencies: Vec<Operand<TokenType>>,
    grid_x: Operand<Index>,
    grid_y: Operand<Index>,
    grid_z: Operand<Index>,
    block_x: Operand<Index>,
    block_y: Operand<Index>,
    block_z: Operand<Index>,
    cluster_x: Option<Operand<Index>>,
    cluster_y: Option<Operand<Index>>,
    cluster_z: Option<Operand<Index>>,
    /// The bytes that `gpu.dynamic_shared_memory` gives.
    shared_memory_size: Option<Operand<I32>>,
    /// The module to put the kernel in when it is outlined.
    module: Option<SymbolRef>,
    /// The name to give the kernel when it is outlined.
    function: Option<SymbolRef>,
    token: Option<Output<TokenType>>,
    body: Region,
}

/// One level of the launch: where its sizes are among the operand fields, and its arguments among those of the body.
struct Level {
    keyword: &'static str,
    operands: usize,
    positions: usize,
    sizes: usize,
}

const CLUSTERS: Level = Level { keyword: "clusters", operands: LaunchOp::CLUSTER_X, positions: 12, sizes: 15 };
const BLOCKS: Level = Level { keyword: "blocks", operands: LaunchOp::GRID_X, positions: 0, sizes: 6 };
const THREADS: Level = Level { keyword: "threads", operands: LaunchOp::BLOCK_X, positions: 3, sizes: 9 };

/// The levels in the order of the text. Each has six arguments.
fn levels(has_clusters: bool) -> &'static [Level] {
    &[CLUSTERS, BLOCKS, THREADS][usize::from(!has_clusters)..]
}

/// Builds a launch that the host waits for. `body` is given the arguments of the body, and does not end it.
pub fn launch(
    b: &mut Builder,
    grid: [Value; 3],
    block: [Value; 3],
    body: impl FnOnce(&mut Builder, &[Value]),
) -> LaunchOp {
    let mut state = OpState::new(LaunchOp::DEF, b.loc());
    state.operands.extend(grid.into_iter().chain(block));
    let is_given = |field: usize| (LaunchOp::GRID_X..=LaunchOp::BLOCK_Z).contains(&field);
    state.set_operand_sizes(b, (0..LaunchOp::DEF.operands.len()).map(|field| usize::from(is_given(field))));
    state.add_attrs(b, &[(Name::new(b, attributions::COUNT), Attr::int(b, Type::I64, 0))]);
    let op = b.create(state);

    b.fill(op.region_at(b, 0), &[Type::INDEX; 12], |b, args| {
        body(b, args);
        TerminatorOp::build(b);
    });
    op.cast(b).expect("it is a launch")
}

impl LaunchOp {
    /// The number of blocks in each dimension.
    pub fn grid_sizes(self, ir: &Ir) -> [Value; 3] {
        self.sizes(ir, &BLOCKS)
    }

    /// The number of threads of a block in each dimension.
    pub fn block_sizes(self, ir: &Ir) -> [Value; 3] {
        self.sizes(ir, &THREADS)
    }

    /// The number of blocks of a cluster in each dimension, if there are clusters.
    pub fn cluster_sizes(self, ir: &Ir) -> Option<[Value; 3]> {
        self.cluster_x(ir).map(|_| self.sizes(ir, &CLUSTERS))
    }

    /// Declares one more buffer: for each workgroup if `ty` has that address space, and else for each thread.
    pub fn add_buffer(self, ir: &mut Ir, ty: Type) -> Value {
        Attributions::add(ir, *self, 6 * self.levels(ir).len(), ty)
    }

    /// The buffers that the body declares.
    pub fn attributions<'a>(self, ir: &'a Ir) -> Attributions<'a> {
        Attributions::of(ir, *self, 6 * self.levels(ir).len()).expect("the body has an argument for each buffer")
    }

    fn levels(self, ir: &Ir) -> &'static [Level] {
        levels(self.cluster_x(ir).is_some())
    }

    fn sizes(self, ir: &Ir, level: &Level) -> [Value; 3] {
        [0, 1, 2].map(|dim| self.operand_group(ir, level.operands + dim)[0])
    }
}

impl Syntax for LaunchOp {
    fn parse(p: &mut Parser, state: &mut OpState) -> Result<()> {
        let (token, dependencies) = Async::read(p)?;
        state.types.extend(token);
        let mut fields = vec![Vec::new(); Self::DEF.operands.len()];
        fields[Self::DEPENDENCIES] = dependencies;
        let levels = levels(p.at(CLUSTERS.keyword));
        let mut names = vec![None; 6 * levels.len()];
        for level in levels {
            p.expect(level.keyword)?;
            let (loc, positions) = (p.loc(), p.operands_in("(", ")")?);
            p.expect("in")?;
            let (sizes, values) = p.assignments()?;
            if positions.len() != 3 || sizes.len() != 3 {
                return Err(p.error_at(loc, "expected three positions and three sizes"));
            }
            for dim in 0..3 {
                (names[level.positions + dim], names[level.sizes + dim]) = (Some(positions[dim]), Some(sizes[dim]));
                fields[level.operands + dim].push(values[dim]);
            }
        }
        if p.eat("dynamic_shared_memory_size") {
            fields[Self::SHARED_MEMORY_SIZE].push(p.operand()?);
        }
        for (field, operands) in fields.iter().enumerate() {
            let ty = match field {
                Self::DEPENDENCIES => TokenType::new(p).into(),
                Self::SHARED_MEMORY_SIZE => Type::I32,
                _ => Type::INDEX,
            };
            p.add_operands_of(state, operands, ty)?;
        }
        state.set_operand_sizes(p, fields.iter().map(Vec::len));
        for (keyword, slot) in [("module", Self::MODULE), ("function", Self::FUNCTION)] {
            if p.eat(keyword) {
                let name = p.between("(", ")", Parser::symbol_name)?;
                state.set(p, slot, name);
            }
        }
        let mut arguments = names.into_iter().flatten().map(|name| Argument::new(name, Type::INDEX)).collect();
        let (loc, dictionaries) = (p.loc(), Attributions::parse(p, state, &mut arguments)?);
        if dictionaries.iter().flatten().any(|&dictionary| dictionary != Attr::EMPTY_DICTIONARY) {
            return Err(p.error_at(loc, "takes no attributes on its buffers"));
        }
        state.regions.push(p.region_with(&arguments)?);
        p.attr_dict(state)
    }

    fn print(self, p: &mut Printer) {
        let ir = p.ir();
        let (args, has_token, dependencies) = (self.body(ir).args(ir), self.token(ir).is_some(), self.dependencies(ir));
        Async::write(p.text_if(has_token || !dependencies.is_empty(), " "), has_token, dependencies);
        for level in self.levels(ir) {
            p.text(" ").text(level.keyword).text("(").values(&args[level.positions..][..3]).text(") in (");
            p.assignments(&args[level.sizes..][..3], &self.sizes(ir, level)).text(")");
        }
        if let Some(size) = self.shared_memory_size(ir) {
            p.text(" dynamic_shared_memory_size ").value(size);
        }
        for (open, name) in [(" module(", self.module(ir)), (" function(", self.function(ir))] {
            if let Some(name) = name {
                p.text(open).symbol(name).text(")");
            }
        }
        self.attributions(ir).print(p, [&[], &[]]);
        p.text(" ").body(self.body(ir)).attr_dict(*self, &["module", "function", attributions::COUNT]);
    }
}

impl Verify for LaunchOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_cluster(ir, *self, [self.cluster_x(ir), self.cluster_y(ir), self.cluster_z(ir)])?;
        let (body, count) = (self.body(ir), 6 * self.levels(ir).len());
        let Some(buffers) = Attributions::of(ir, *self, count) else {
            return Err(self.error(ir, "unexpected number of region arguments"));
        };
        let are_indices = body.args(ir)[..count].iter().all(|arg| arg.ty(ir) == Type::INDEX);
        ensure!(ir, self, are_indices, "expects positions and sizes of index type as region arguments");
        buffers.verify(ir, *self)?;
        let leaves = |op: &Op| op.has(ir, Trait::Terminator) && op.successors(ir).is_empty();
        match body.blocks(ir).filter_map(|block| block.last_op(ir)).filter(leaves).find(|op| !op.is::<TerminatorOp>(ir))
        {
            Some(exit) => {
                let error = exit.error(ir, "expected 'gpu.terminator' or a terminator with successors");
                Err(error.with_note(self.loc(ir), "in 'gpu.launch' body region"))
            }
            None => Ok(()),
        }
    }
}

/// Checks that a cluster has a size in every dimension or in none.
pub(crate) fn verify_cluster(ir: &Ir, op: Op, sizes: [Option<Value>; 3]) -> Result<()> {
    let given = sizes.iter().flatten().count();
    ensure!(ir, op, given == 0 || given == 3, "cluster size must be all present");
    Ok(())
}

/// Replaces the position of a block or a thread by zero in each dimension of size one.
struct FixPositionsInUnitDims;

impl Pattern for FixPositionsInUnitDims {
    type Root = LaunchOp;
    type Match = Values;

    fn find(&self, ir: &Ir, op: LaunchOp) -> Result<Values, Declined> {
        let args = op.body(ir).args(ir);
        let dims = levels(false).iter().flat_map(|level| args[level.positions..].iter().zip(op.sizes(ir, level)));
        let is_fixed = |(position, size): &(&Value, Value)| !position.is_unused(ir) && size.constant_i64(ir) == Some(1);
        let fixed: Values = dims.filter(is_fixed).map(|(&position, _)| position).collect();
        require(!fixed.is_empty(), "no used position is in a dimension of size one")?;
        Ok(fixed)
    }

    fn apply(&self, b: &mut Builder, op: LaunchOp, fixed: Values) -> Result<()> {
        let start = Point::start(b, op.body(b).block(b));
        let zero = b.at(start, |b| arith::const_index(b, 0));
        fixed.into_iter().for_each(|position| b.replace_all_uses(position, zero));
        Ok(())
    }
}

/// Ends the body of a `gpu.launch`.
#[derive(Op)]
#[op(name = "gpu.terminator", traits(Pure, Terminator), parents("gpu.launch"), format = "attr-dict")]
#[non_exhaustive]
pub struct Terminator {}
