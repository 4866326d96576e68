//! What ops on tensors and ops on memrefs have in common: slices, regrouped dimensions, and sizes.

mod list;
mod reassociation;
mod size;
mod slice;

pub use self::list::{DynamicIndexList, verify_index_list};
pub use self::reassociation::{Groups, Reassociation, verify_reshape};
pub use self::size::{
    ResultSizes, ResultSizesOp, Size, SizeQuery, SizeQueryOp, element_position, fold_size_query, refined_sizes,
    verify_dynamic_sizes, verify_indices,
};
pub use self::slice::{Slice, Slicing, SlicingOp, dropped_dims, dropped_dims_where, kept, kept_dims};
