//! The JSON that tells a host how to bind and launch the kernels. `docs/to-spirv.md` gives its fields.

use std::collections::HashMap;

use terrace_ir::prelude::*;
use terrace_to_spirv::Place;
use terrace_to_spirv::internal::vulkan_feature;

use super::Written;
use crate::cli::json::json_string;
use crate::spirv::enums::CAPABILITY;
use crate::spirv::spec::Capability;
use crate::{arith, gpu, memref};

/// The most ops in the formula for one number.
const MAX_TERMS: usize = 64;

/// The most bytes of all globals. A splat may stand for any number.
const MAX_DATA_BYTES: usize = 1 << 32;
/// The coarsest alignment that a device may ask of a storage buffer.
const ALIGNMENT: usize = 256;

/// What a host needs beside the modules.
pub(super) struct Description {
    pub(super) json: String,
    /// The initial values of the globals that kernels are given.
    pub(super) data: Vec<u8>,
}

pub(super) fn of(ir: &Ir, root: Op, kernels: &[Written]) -> Description {
    let numbers: HashMap<Op, usize> = kernels.iter().map(|it| *it.source).zip(0..).collect();
    let mut host = Host { ir, allocations: HashMap::new(), globals: HashMap::new(), data: Vec::new() };
    let launch = |launch: gpu::LaunchFuncOp| {
        let number = numbers[&ir.resolve_symbol(*launch, launch.kernel(ir))?];
        Some(host.launch(launch, number))
    };
    let launches: Vec<String> = root.find_all(ir).into_iter().filter_map(launch).collect();
    let kernels: Vec<String> = kernels.iter().map(|it| kernel(ir, it)).collect();
    let json = format!("{{\n  \"kernels\": {},\n  \"launches\": {}\n}}\n", lines(&kernels, 2), lines(&launches, 2));
    Description { json, data: host.data }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(", "))
}

/// A list with an item on each line, whose brackets are indented by `indent`.
fn lines(items: &[String], indent: usize) -> String {
    let margin = format!("\n{:indent$}", "");
    if items.is_empty() { "[]".into() } else { format!("[{margin}  {}{margin}]", items.join(&format!(",{margin}  "))) }
}

/// An item of `kernels` or `launches`, with a field on each line.
fn object(fields: &[(&str, String)]) -> String {
    let fields: Vec<String> = fields.iter().map(|(name, value)| format!("      \"{name}\": {value}")).collect();
    format!("{{\n{}\n    }}", fields.join(",\n"))
}

fn kernel(ir: &Ir, Written { source, kernel, file }: &Written) -> String {
    let requirements = kernel.module.vce_triple(ir).expect("it has been serialized");
    let names = |names: Vec<Name>| list(names.into_iter().map(|name| json_string(name.as_str(ir))));
    let feature = |name: Name| vulkan_feature(Capability::from_u32(CAPABILITY.value_of(name.as_str(ir))?)?);
    let argument = |(place, ty): (&Place, &Type)| {
        let ty = json_string(&ty.element(ir).display(ir).to_string());
        match *place {
            Place::Buffer { binding } => {
                format!(
                    "{{\"binding\": {binding}, \"element\": {ty}, \"written\": {}}}",
                    kernel.writes[binding as usize]
                )
            }
            Place::Scalar { offset, size } => format!("{{\"offset\": {offset}, \"size\": {size}, \"type\": {ty}}}"),
        }
    };
    let arguments: Vec<String> = kernel.layout.places.iter().zip(source.signature(ir).0).map(argument).collect();
    object(&[
        ("file", json_string(file)),
        ("entry_point", json_string(&kernel.entry)),
        ("spirv_version", format!("\"1.{}\"", requirements.minor_version(ir))),
        ("capabilities", names(requirements.capabilities(ir))),
        ("extensions", names(requirements.extensions(ir))),
        ("vulkan_features", list(requirements.capabilities(ir).into_iter().filter_map(feature).map(json_string))),
        ("workgroup_size", kernel.workgroup_size.map_or("null".into(), |sizes| format!("{sizes:?}"))),
        ("scalar_bytes", kernel.layout.scalar_bytes.to_string()),
        ("scalar_binding", kernel.layout.scalar_binding().map_or("null".into(), |it| it.to_string())),
        ("arguments", lines(&arguments, 6)),
    ])
}

/// Says where the host's values come from.
struct Host<'a, 'c> {
    ir: &'a Ir<'c>,
    /// The allocations, numbered as they are first used.
    allocations: HashMap<Op, usize>,
    /// Where each global lies in `data`.
    globals: HashMap<Op, usize>,
    data: Vec<u8>,
}

impl Host<'_, '_> {
    fn launch(&mut self, launch: gpu::LaunchFuncOp, kernel: usize) -> String {
        let ir = self.ir;
        let function = launch.enclosing::<FunctionLikeOp>(ir);
        let name = function.and_then(|it| it.symbol_name(ir)).map_or("", |name| name.as_str(ir));
        let runs_once = function.is_some_and(|it| launch.parent_block(ir) == it.region_at(ir, 0).entry(ir));
        let argument =
            |&value: &Value| if value.ty(ir).is_memref(ir) { self.buffer(value) } else { self.number(value) };
        let arguments: Vec<String> = launch.arguments(ir).iter().map(argument).collect();
        object(&[
            ("function", json_string(name)),
            ("kernel", kernel.to_string()),
            ("runs_once", runs_once.to_string()),
            ("workgroups", list([launch.grid_x(ir), launch.grid_y(ir), launch.grid_z(ir)].map(|it| self.number(it)))),
            (
                "workgroup_size",
                list([launch.block_x(ir), launch.block_y(ir), launch.block_z(ir)].map(|it| self.number(it))),
            ),
            ("arguments", lines(&arguments, 6)),
        ])
    }

    /// The position of `value` among the parameters of its function.
    fn parameter(&self, value: Value) -> Option<usize> {
        let ValueDef::Arg(block, position) = value.def(self.ir) else { return None };
        (block.is_entry(self.ir) && block.parent(self.ir)?.is::<FunctionLikeOp>(self.ir)).then_some(position)
    }

    fn buffer(&mut self, flat: Value) -> String {
        let ir = self.ir;
        let length = flat.defined_by::<memref::ReinterpretCastOp>(ir).and_then(|it| it.sizes(ir).first().copied());
        let origin = std::iter::successors(Some(flat), |&value| source_of_view(ir, value)).last().unwrap_or(flat);
        let mut fields = vec![match origin.defining_op(ir) {
            None if let Some(position) = self.parameter(origin) => format!("\"argument\": {position}"),
            Some(op) if let Some(global) = op.cast::<memref::GetGlobalOp>(ir) => {
                let offset = self.data_offset(global).map_or("null".into(), |it| it.to_string());
                format!("\"global\": {}, \"data_offset\": {offset}", json_string(global.symbol(ir).as_str(ir)))
            }
            Some(op) if op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir) || op.is::<gpu::AllocOp>(ir) => {
                let next = self.allocations.len();
                format!("\"allocation\": {}", self.allocations.entry(op).or_insert(next))
            }
            _ => return "null".into(),
        }];
        fields.extend(returned_as(ir, origin).map(|position| format!("\"result\": {position}")));
        fields.push(format!("\"elements\": {}", length.map_or("null".into(), |it| self.number(it))));
        format!("{{{}}}", fields.join(", "))
    }

    /// Where the initial value of a global lies in the data, to which it is added the first time.
    fn data_offset(&mut self, address: memref::GetGlobalOp) -> Option<usize> {
        let ir = self.ir;
        let global = ir.lookup_symbol(*address, address.symbol(ir))?.cast::<memref::GlobalOp>(ir)?;
        if !self.globals.contains_key(&*global) {
            let dense = global.initial_value(ir)?.as_loaded_dense(ir).filter(|_| global.ty(ir).layout(ir).is_none())?;
            let (start, copies) =
                (self.data.len().next_multiple_of(ALIGNMENT), if dense.splat { dense.count(ir) } else { 1 });
            dense.data.len().checked_mul(copies)?.checked_add(start).filter(|&end| end <= MAX_DATA_BYTES)?;
            self.data.resize(start, 0);
            self.data.extend(dense.data.repeat(copies));
            self.globals.insert(*global, start);
        }
        self.globals.get(&*global).copied()
    }

    /// A number, a formula in a string, or `null`.
    fn number(&self, value: Value) -> String {
        match self.formula(value, &mut { MAX_TERMS }) {
            Some(text) if text.parse().is_ok_and(f64::is_finite) => text,
            Some(text) => json_string(&text),
            None => "null".into(),
        }
    }

    fn formula(&self, value: Value, budget: &mut usize) -> Option<String> {
        let ir = self.ir;
        *budget = budget.checked_sub(1)?;
        if let Some(constant) = value.constant(ir) {
            let integer = constant.as_bool().map(i64::from).or(constant.as_i64(ir));
            return integer.map(|it| it.to_string()).or_else(|| Some(format!("{:?}", constant.as_f64(ir)?)));
        }
        let ValueDef::Result(op, position) = value.def(ir) else {
            return Some(format!("arg{}", self.parameter(value)?));
        };
        if let Some(size) = op.cast::<memref::DimOp>(ir) {
            return self.size(size.source(ir), usize::try_from(size.index(ir).constant_i64(ir)?).ok()?, budget);
        }
        if let Some(query) = op.cast::<memref::ExtractStridedMetadataOp>(ir) {
            let (source, rank) = (query.source(ir), query.sizes(ir).len());
            return match position.checked_sub(2) {
                Some(dim) if dim < rank => self.size(source, dim, budget),
                Some(dim) => Some(format!("stride(arg{}, {})", self.parameter(source)?, dim - rank)),
                None => Some(format!("offset(arg{})", self.parameter(source)?)),
            };
        }
        let name =
            op.name(ir).strip_prefix("arith.").filter(|_| value.ty(ir) == Type::INDEX || op.is::<arith::CmpIOp>(ir))?;
        let name = op.cast::<arith::CmpIOp>(ir).map_or(name, |it| it.predicate(ir).keyword());
        let operands: Option<Vec<String>> = op.operands(ir).iter().map(|&it| self.formula(it, budget)).collect();
        Some(format!("{name}({})", operands?.join(", "))).filter(|_| op.results(ir).len() == 1)
    }

    fn size(&self, memref: Value, dim: usize, budget: &mut usize) -> Option<String> {
        match Size::of(self.ir, memref, dim) {
            Size::Known(IndexValue::Static(size)) => Some(size.to_string()),
            Size::Known(IndexValue::Dynamic(size)) => self.formula(size, budget),
            Size::Of(memref, dim) => Some(format!("dim(arg{}, {dim})", self.parameter(memref)?)),
        }
    }
}

/// The memref in whose buffer the view `value` lies.
fn source_of_view(ir: &Ir, value: Value) -> Option<Value> {
    let op = value.defining_op(ir).filter(|op| op.belongs_to(ir, &memref::DIALECT))?;
    let moves_start =
        op.is::<memref::ViewOp>(ir) || op.is::<memref::ReallocOp>(ir) || op.is::<memref::DistinctObjectsOp>(ir);
    op.operands(ir).first().copied().filter(|source| source.ty(ir).is_memref(ir) && !moves_start)
}

/// The position among the results of its function of `buffer`, or of a view of it.
fn returned_as(ir: &Ir, buffer: Value) -> Option<usize> {
    let function = buffer.parent_block(ir)?.first_op(ir)?.enclosing::<FunctionLikeOp>(ir)?;
    let returned = function.region_at(ir, 0).single_block(ir)?.last_op(ir)?.operands(ir);
    let shows_it =
        |&result: &Value| std::iter::successors(Some(result), |&it| source_of_view(ir, it)).any(|it| it == buffer);
    returned.iter().position(shows_it)
}
