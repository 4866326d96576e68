//! Reads from a SPIR-V module what an entry point asks of its caller.
//!
//! A driver need not check any of this, and may crash when it is wrong. This is no validator: it reads only the
//! declarations before the first function.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Error;

const MAGIC: u32 = 0x0723_0203;
const HEADER_WORDS: usize = 5;

const OP_ENTRY_POINT: u32 = 15;
const OP_EXECUTION_MODE: u32 = 16;
const OP_CAPABILITY: u32 = 17;
const OP_TYPE_BOOL: u32 = 20;
const OP_TYPE_INT: u32 = 21;
const OP_TYPE_FLOAT: u32 = 22;
const OP_TYPE_VECTOR: u32 = 23;
const OP_TYPE_MATRIX: u32 = 24;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_STRUCT: u32 = 30;
const OP_TYPE_POINTER: u32 = 32;
const OP_CONSTANT: u32 = 43;
const OP_CONSTANT_COMPOSITE: u32 = 44;
const OP_SPEC_CONSTANT: u32 = 50;
const OP_SPEC_CONSTANT_COMPOSITE: u32 = 51;
const OP_FUNCTION: u32 = 54;
const OP_VARIABLE: u32 = 59;
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;
const OP_EXECUTION_MODE_ID: u32 = 331;

const MODEL_COMPUTE: u32 = 5;
const MODE_LOCAL_SIZE: u32 = 17;
const MODE_LOCAL_SIZE_ID: u32 = 38;
const CLASS_UNIFORM_CONSTANT: u32 = 0;
const CLASS_UNIFORM: u32 = 2;
const CLASS_WORKGROUP: u32 = 4;
const CLASS_PUSH_CONSTANT: u32 = 9;
const CLASS_STORAGE_BUFFER: u32 = 12;
const DECORATION_SPEC_ID: u32 = 1;
const DECORATION_BUFFER_BLOCK: u32 = 3;
const DECORATION_BUILT_IN: u32 = 11;
const DECORATION_NON_WRITABLE: u32 = 24;
const DECORATION_BINDING: u32 = 33;
const DECORATION_DESCRIPTOR_SET: u32 = 34;
const BUILT_IN_WORKGROUP_SIZE: u32 = 25;

/// What an entry point needs.
pub(crate) struct Interface {
    pub(crate) version: (u8, u8),
    /// Unknown when an operation on specialization constants computes it.
    pub(crate) workgroup_size: Option<[u32; 3]>,
    /// The specialization constant that sets the workgroup size, along each axis that has one.
    pub(crate) size_constants: [Option<u32>; 3],
    /// The bytes of its workgroup variables, without padding.
    pub(crate) shared_bytes: u64,
    pub(crate) capabilities: Vec<u32>,
    pub(crate) resources: Vec<Resource>,
    pub(crate) has_push_constants: bool,
}

/// A variable that a descriptor backs.
pub(crate) struct Resource {
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) is_storage_buffer: bool,
    pub(crate) is_read_only: bool,
}

impl Interface {
    /// Reads the interface of the compute entry point `name`.
    pub(crate) fn read(words: &[u32], name: &str) -> Result<Self, Error> {
        let &[MAGIC, version, _, _, _, ..] = words else {
            return Err(Error::Invalid("the shader does not start with a SPIR-V header in native byte order".into()));
        };
        let version = ((version >> 16) as u8, (version >> 8) as u8);
        let module = Declarations::read(words)?;
        let Some(entry) = module.entry_points.iter().find(|entry| entry.name == name) else {
            let available = module.entry_points.into_iter().map(|entry| entry.name).collect();
            return Err(Error::NoEntryPoint { name: name.into(), available });
        };
        // Before SPIR-V 1.4 an entry point lists only its inputs and outputs, so any variable may be its own.
        let listed = |variable: &&Variable| version < (1, 4) || entry.variables.contains(&variable.id);
        let variables = || module.variables.iter().filter(listed);
        let size_ids = module.workgroup_size_ids(entry.function);
        let shared = variables().filter(|variable| variable.class == CLASS_WORKGROUP);
        let pointees = shared.filter_map(|variable| module.pointees.get(&variable.pointer_type));
        Ok(Interface {
            version,
            workgroup_size: module.workgroup_size(entry.function),
            size_constants: [0, 1, 2].map(|axis| module.number(size_ids?[axis], DECORATION_SPEC_ID)),
            shared_bytes: module.total_bytes(pointees),
            capabilities: module.capabilities.clone(),
            resources: variables().filter_map(|variable| module.resource(variable)).collect(),
            has_push_constants: variables().any(|variable| variable.class == CLASS_PUSH_CONSTANT),
        })
    }
}

struct EntryPoint<'a> {
    name: String,
    function: u32,
    variables: &'a [u32],
}

struct Variable {
    id: u32,
    pointer_type: u32,
    class: u32,
}

/// The parts of a module that bear on an interface. Maps are keyed by id.
#[derive(Default)]
struct Declarations<'a> {
    entry_points: Vec<EntryPoint<'a>>,
    capabilities: Vec<u32>,
    variables: Vec<Variable>,
    local_sizes: BTreeMap<u32, [u32; 3]>,
    local_size_ids: BTreeMap<u32, [u32; 3]>,
    workgroup_size_id: Option<u32>,
    /// The operands of each pair of target and decoration.
    decorations: BTreeMap<(u32, u32), &'a [u32]>,
    /// The number of members of each struct.
    structs: BTreeMap<u32, u32>,
    read_only_members: BTreeSet<(u32, u32)>,
    bytes: BTreeMap<u32, u64>,
    pointees: BTreeMap<u32, u32>,
    scalars: BTreeMap<u32, u32>,
    triples: BTreeMap<u32, [u32; 3]>,
}

impl<'a> Declarations<'a> {
    fn read(words: &'a [u32]) -> Result<Self, Error> {
        let mut module = Declarations::default();
        let (mut offset, mut in_functions) = (HEADER_WORDS, false);
        while let Some(first) = words.get(offset) {
            let (length, opcode) = ((first >> 16) as usize, first & 0xffff);
            let Some([_, operands @ ..]) = words.get(offset..offset + length) else {
                return Err(Error::Invalid(format!("the shader's instruction at word {offset} is cut short")));
            };
            in_functions |= opcode == OP_FUNCTION;
            if !in_functions {
                module.add(opcode, operands);
            }
            offset += length;
        }
        Ok(module)
    }

    fn add(&mut self, opcode: u32, operands: &'a [u32]) {
        match (opcode, operands) {
            (OP_ENTRY_POINT, &[MODEL_COMPUTE, function, ref rest @ ..]) => {
                let name: Vec<u8> = rest.iter().flat_map(|word| word.to_le_bytes()).take_while(|&b| b != 0).collect();
                let variables = rest.get(name.len() / 4 + 1..).unwrap_or_default();
                self.entry_points.push(EntryPoint { name: String::from_utf8_lossy(&name).into(), function, variables });
            }
            (OP_EXECUTION_MODE, &[function, MODE_LOCAL_SIZE, x, y, z]) => {
                self.local_sizes.insert(function, [x, y, z]);
            }
            (OP_EXECUTION_MODE_ID, &[function, MODE_LOCAL_SIZE_ID, x, y, z]) => {
                self.local_size_ids.insert(function, [x, y, z]);
            }
            (OP_DECORATE, &[id, DECORATION_BUILT_IN, BUILT_IN_WORKGROUP_SIZE]) => self.workgroup_size_id = Some(id),
            (OP_DECORATE, &[id, decoration, ref rest @ ..]) => {
                self.decorations.insert((id, decoration), rest);
            }
            (OP_MEMBER_DECORATE, &[id, member, DECORATION_NON_WRITABLE]) => {
                self.read_only_members.insert((id, member));
            }
            (OP_CAPABILITY, &[capability]) => self.capabilities.push(capability),
            (OP_TYPE_BOOL, &[id]) => {
                self.bytes.insert(id, 4);
            }
            (OP_TYPE_INT | OP_TYPE_FLOAT, &[id, bits, ..]) => {
                self.bytes.insert(id, u64::from(bits / 8));
            }
            (OP_TYPE_VECTOR | OP_TYPE_MATRIX | OP_TYPE_ARRAY, &[id, element, count]) => {
                let count = if opcode == OP_TYPE_ARRAY { self.scalars.get(&count).map_or(0, |it| *it) } else { count };
                self.bytes.insert(id, self.total_bytes([&element]).saturating_mul(count.into()));
            }
            (OP_TYPE_STRUCT, &[id, ref members @ ..]) => {
                self.structs.insert(id, members.len() as u32);
                self.bytes.insert(id, self.total_bytes(members));
            }
            (OP_TYPE_POINTER, &[id, _, pointee]) => {
                self.pointees.insert(id, pointee);
            }
            (OP_CONSTANT | OP_SPEC_CONSTANT, &[_, id, value]) => {
                self.scalars.insert(id, value);
            }
            (OP_CONSTANT_COMPOSITE | OP_SPEC_CONSTANT_COMPOSITE, &[_, id, x, y, z]) => {
                self.triples.insert(id, [x, y, z]);
            }
            (OP_VARIABLE, &[pointer_type, id, class, ..]) => self.variables.push(Variable { id, pointer_type, class }),
            _ => {}
        }
    }

    fn total_bytes<'t>(&self, types: impl IntoIterator<Item = &'t u32>) -> u64 {
        types.into_iter().filter_map(|ty| self.bytes.get(ty)).fold(0, |sum, &bytes| sum.saturating_add(bytes))
    }

    /// The operand of a decoration.
    fn number(&self, id: u32, decoration: u32) -> Option<u32> {
        self.decorations.get(&(id, decoration))?.first().copied()
    }

    /// A constant decorated as the workgroup size overrides the execution mode.
    fn workgroup_size_ids(&self, function: u32) -> Option<[u32; 3]> {
        self.workgroup_size_id.map_or(self.local_size_ids.get(&function), |id| self.triples.get(&id)).copied()
    }

    fn workgroup_size(&self, function: u32) -> Option<[u32; 3]> {
        let Some(ids) = self.workgroup_size_ids(function) else {
            return self.local_sizes.get(&function).copied().filter(|_| self.workgroup_size_id.is_none());
        };
        let [x, y, z] = ids.map(|id| self.scalars.get(&id).copied());
        Some([x?, y?, z?])
    }

    fn resource(&self, variable: &Variable) -> Option<Resource> {
        let block = self.pointees.get(&variable.pointer_type).filter(|id| self.structs.contains_key(id));
        let is_storage_buffer = match variable.class {
            CLASS_STORAGE_BUFFER => block.is_some(),
            CLASS_UNIFORM => block.is_some_and(|&id| self.decorations.contains_key(&(id, DECORATION_BUFFER_BLOCK))),
            CLASS_UNIFORM_CONSTANT => false,
            _ => return None,
        };
        let number = |decoration| self.number(variable.id, decoration);
        let is_all_read_only = |&id: &u32| (0..self.structs[&id]).all(|it| self.read_only_members.contains(&(id, it)));
        Some(Resource {
            set: number(DECORATION_DESCRIPTOR_SET).unwrap_or(0),
            binding: number(DECORATION_BINDING).unwrap_or(0),
            is_storage_buffer,
            is_read_only: self.decorations.contains_key(&(variable.id, DECORATION_NON_WRITABLE))
                || block.is_some_and(is_all_read_only),
        })
    }
}
