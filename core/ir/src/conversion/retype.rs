//! Converting the ops that only carry values around, such as functions, calls, branches and loops.

use super::{ConversionSet, Converter};
use crate::def::{OpView, Types};
use crate::interfaces::FunctionLikeOp;
use crate::{Attr, Op, OpState, Result, Values};

impl ConversionSet {
    /// Adds a pattern that does [`Converter::retype`] on each op that is a `T` and has a type that changes.
    pub fn add_retyping<T: OpView>(&mut self) -> &mut Self {
        self.add_fn(
            "Retype",
            |ir, root: T, types| crate::rewrite::require(!types.keeps_types_of(ir, root.op()), "no type changes"),
            |c, root, ()| c.retype(root.op()).map(drop),
        )
    }
}

impl Converter<'_, '_, '_> {
    /// Replaces `op` by an op of the same kind with converted operands, results, block arguments and signature.
    ///
    /// A value that becomes several, or none, must belong to a variadic field.
    pub fn retype(&mut self, op: Op) -> Result<Op> {
        let (def, mut state) = (op.def(self), OpState::of(self, op));
        let operands: Vec<Values> = state.operands.iter().map(|&value| self.converted_parts(value)).collect();
        let results = self.parts_of_each(&state.types)?;
        state.resize_operands(self, |position| operands[position].len());
        let groups = (0..def.results.len()).map(|group| def.result_range(self, op.slots(self), results.len(), group));
        state.set_result_sizes(self, groups.map(|range| results[range].iter().map(Types::len).sum()));
        state.operands = operands.into_iter().flatten().collect();
        state.types = results.iter().flatten().copied().collect();
        for position in 0..op.regions(self).len() {
            let region = op.region_at(self, position);
            self.convert_region(region)?;
            state.regions.push(self.take_region(region));
        }

        let point = self.point();
        let new = self.create_op(&state, point);
        let values = new.results(self).to_vec();
        self.replace_op_flat(op, &values)?;
        new.cast(self).map_or(Ok(()), |function| self.retype_signature(function))?;
        Ok(new)
    }

    fn retype_signature(&mut self, function: FunctionLikeOp) -> Result<()> {
        let parameters = self.parts_of_each(&function.parameter_types(self))?;
        let results = self.parts_of_each(&function.return_types(self))?;
        let flat = |parts: &[Types]| parts.iter().flatten().copied().collect::<Types>();
        // Each part gets the attributes of the whole.
        let repeated = [("arg_attrs", &parameters), ("res_attrs", &results)].map(|(name, parts)| {
            let lists = function.attr(self, name)?.as_array(self)?.iter().zip(parts);
            let lists: Vec<Attr> = lists.flat_map(|(&list, parts)| std::iter::repeat_n(list, parts.len())).collect();
            Some((name, Attr::array(self, &lists)))
        });
        function.set_signature(self, &flat(&parameters), &flat(&results));
        repeated.into_iter().flatten().for_each(|(name, lists)| self.set_attr(*function, name, Some(lists)));
        Ok(())
    }

    pub(super) fn parts_of_each(&mut self, types: &[crate::Type]) -> Result<Vec<Types>> {
        types.iter().map(|&ty| self.converted_type_parts(ty)).collect()
    }
}
