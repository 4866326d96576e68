//! The named ops, as data. [`Formula`](super::formula::Formula) explains the notation.

use super::body::Body::{self, *};
use super::{Indexing, Indexing::*};
use crate::ElementwiseKind::*;

/// Each op's name after `linalg.`, its loops and maps, and its body.
#[rustfmt::skip]
pub(super) const NAMED_OPS: &[(&str, Indexing<&str>, Body)] = &[
    ("elementwise", PointwiseOrGiven, ApplyKind),
    ("exp", Pointwise, Apply(Exp)),
    ("log", Pointwise, Apply(Log)),
    ("abs", Pointwise, Apply(Abs)),
    ("ceil", Pointwise, Apply(Ceil)),
    ("floor", Pointwise, Apply(Floor)),
    ("negf", Pointwise, Apply(Negf)),
    ("reciprocal", Pointwise, Apply(Reciprocal)),
    ("round", Pointwise, Apply(Round)),
    ("sqrt", Pointwise, Apply(Sqrt)),
    ("rsqrt", Pointwise, Apply(Rsqrt)),
    ("square", Pointwise, Apply(Square)),
    ("tanh", Pointwise, Apply(Tanh)),
    ("erf", Pointwise, Apply(Erf)),
    ("add", Pointwise, Apply(Add)),
    ("sub", Pointwise, Apply(Sub)),
    ("mul", Pointwise, Apply(Mul)),
    ("div", Pointwise, Apply(Div)),
    ("div_unsigned", Pointwise, Apply(DivUnsigned)),
    ("max", Pointwise, Apply(MaxSigned)),
    ("min", Pointwise, Apply(MinSigned)),
    ("powf", Pointwise, Apply(Powf)),
    ("select", Pointwise, Apply(Select)),
    ("fill_rng_2d", Fixed("mn: . . . mn"), Random),

    ("contract",               Given,                                     MultiplyAdd),
    ("matmul",                 Usually("mnk: mk kn mn"),                  MultiplyAdd),
    ("batch_matmul",           Usually("bmnk: bmk bkn bmn"),              MultiplyAdd),
    ("batch_reduce_matmul",    Usually("bmnk: bmk bkn mn"),               MultiplyAdd),
    ("dot",                    Fixed("k: k k ."),                         MultiplyAdd),
    ("matvec",                 Fixed("mk: mk k m"),                       MultiplyAdd),
    ("vecmat",                 Fixed("nk: k kn n"),                       MultiplyAdd),
    ("batch_matvec",           Fixed("bmk: bmk bk bm"),                   MultiplyAdd),
    ("batch_vecmat",           Fixed("bnk: bk bkn bn"),                   MultiplyAdd),
    ("mmt4d",                  Fixed("MNKmnk: MKmk NKnk MNmn"),           MultiplyAdd),
    ("batch_mmt4d",            Fixed("bMNKmnk: bMKmk bNKnk bMNmn"),       MultiplyAdd),
    ("quantized_matmul",       Fixed("mnk: mk kn . . mn"),                Quantized),
    ("quantized_batch_matmul", Fixed("bmnk: bmk bkn . . bmn"),            Quantized),

    // Capitals run over the window: `(hH)` is the output row `h` plus the filter row `H`.
    ("conv_1d",               Fixed("wW: (wW) W w"),                                  MultiplyAdd),
    ("conv_2d",               Fixed("hwHW: (hH)(wW) HW hw"),                          MultiplyAdd),
    ("conv_3d",               Fixed("dhwDHW: (dD)(hH)(wW) DHW dhw"),                  MultiplyAdd),
    ("conv_1d_nwc_wcf",       Strided("nwfWc: n(wW)c Wcf nwf"),                       MultiplyAdd),
    ("conv_1d_ncw_fcw",       Strided("nfwcW: nc(wW) fcW nfw"),                       MultiplyAdd),
    ("conv_2d_nhwc_hwcf",     Strided("nhwfHWc: n(hH)(wW)c HWcf nhwf"),               MultiplyAdd),
    ("conv_2d_nhwc_hwcf_q",   Strided("nhwfHWc: n(hH)(wW)c HWcf . . nhwf"),           Quantized),
    ("conv_2d_nhwc_fhwc",     Strided("nhwfHWc: n(hH)(wW)c fHWc nhwf"),               MultiplyAdd),
    ("conv_2d_nhwc_fhwc_q",   Strided("nhwfHWc: n(hH)(wW)c fHWc . . nhwf"),           Quantized),
    ("conv_2d_nchw_fchw",     Strided("nfhwcHW: nc(hH)(wW) fcHW nfhw"),               MultiplyAdd),
    ("conv_2d_nchw_fchw_q",   Strided("nfhwcHW: nc(hH)(wW) fcHW . . nfhw"),           Quantized),
    ("conv_2d_ngchw_fgchw",   Strided("ngfhwcHW: ngc(hH)(wW) fgcHW ngfhw"),           MultiplyAdd),
    ("conv_2d_ngchw_gfchw",   Strided("ngfhwcHW: ngc(hH)(wW) gfcHW ngfhw"),           MultiplyAdd),
    ("conv_2d_ngchw_gfchw_q", Strided("ngfhwcHW: ngc(hH)(wW) gfcHW . . ngfhw"),       Quantized),
    ("conv_2d_nhwgc_gfhwc",   Strided("nhwgfHWc: n(hH)(wW)gc gfHWc nhwgf"),           MultiplyAdd),
    ("conv_2d_nhwgc_gfhwc_q", Strided("nhwgfHWc: n(hH)(wW)gc gfHWc . . nhwgf"),       Quantized),
    ("conv_3d_ndhwc_dhwcf",   Strided("ndhwfDHWc: n(dD)(hH)(wW)c DHWcf ndhwf"),       MultiplyAdd),
    ("conv_3d_ndhwc_dhwcf_q", Strided("ndhwfDHWc: n(dD)(hH)(wW)c DHWcf . . ndhwf"),   Quantized),
    ("conv_3d_ncdhw_fcdhw",   Strided("nfdhwcDHW: nc(dD)(hH)(wW) fcDHW nfdhw"),       MultiplyAdd),

    ("depthwise_conv_1d_nwc_wc",      Strided("nwcW: n(wW)c Wc nwc"),                   MultiplyAdd),
    ("depthwise_conv_1d_ncw_cw",      Strided("nwcW: nc(wW) cW ncw"),                   MultiplyAdd),
    ("depthwise_conv_1d_nwc_wcm",     Strided("nwcmW: n(wW)c Wcm nwcm"),                MultiplyAdd),
    ("depthwise_conv_2d_nhwc_hwc",    Strided("nhwcHW: n(hH)(wW)c HWc nhwc"),           MultiplyAdd),
    ("depthwise_conv_2d_nhwc_hwc_q",  Strided("nhwcHW: n(hH)(wW)c HWc . . nhwc"),       Quantized),
    ("depthwise_conv_2d_nchw_chw",    Strided("nhwcHW: nc(hH)(wW) cHW nchw"),           MultiplyAdd),
    ("depthwise_conv_2d_nhwc_hwcm",   Strided("nhwcmHW: n(hH)(wW)c HWcm nhwcm"),        MultiplyAdd),
    ("depthwise_conv_2d_nhwc_hwcm_q", Strided("nhwcmHW: n(hH)(wW)c HWcm . . nhwcm"),    Quantized),
    ("depthwise_conv_3d_ndhwc_dhwc",  Strided("ndhwDHWc: n(dD)(hH)(wW)c DHWc ndhwc"),   MultiplyAdd),
    ("depthwise_conv_3d_ncdhw_cdhw",  Strided("ndhwDHWc: nc(dD)(hH)(wW) cDHW ncdhw"),   MultiplyAdd),
    ("depthwise_conv_3d_ndhwc_dhwcm", Strided("ndhwmDHWc: n(dD)(hH)(wW)c DHWcm ndhwcm"), MultiplyAdd),

    ("pooling_nwc_sum",           NWC,   Pool(Add)),
    ("pooling_nwc_max",           NWC,   Pool(MaxSigned)),
    ("pooling_nwc_max_unsigned",  NWC,   Pool(MaxUnsigned)),
    ("pooling_nwc_min",           NWC,   Pool(MinSigned)),
    ("pooling_nwc_min_unsigned",  NWC,   Pool(MinUnsigned)),
    ("pooling_ncw_sum",           NCW,   Pool(Add)),
    ("pooling_ncw_max",           NCW,   Pool(MaxSigned)),
    ("pooling_nhwc_sum",          NHWC,  Pool(Add)),
    ("pooling_nhwc_max",          NHWC,  Pool(MaxSigned)),
    ("pooling_nhwc_max_unsigned", NHWC,  Pool(MaxUnsigned)),
    ("pooling_nhwc_min",          NHWC,  Pool(MinSigned)),
    ("pooling_nhwc_min_unsigned", NHWC,  Pool(MinUnsigned)),
    ("pooling_nchw_sum",          NCHW,  Pool(Add)),
    ("pooling_nchw_max",          NCHW,  Pool(MaxSigned)),
    ("pooling_ndhwc_sum",         NDHWC, Pool(Add)),
    ("pooling_ndhwc_max",         NDHWC, Pool(MaxSigned)),
    ("pooling_ndhwc_min",         NDHWC, Pool(MinSigned)),
];

// The second input of a pooling op only gives the window its shape.
const NWC: Indexing<&str> = Strided("nwcW: n(wW)c W nwc");
const NCW: Indexing<&str> = Strided("ncwW: nc(wW) W ncw");
const NHWC: Indexing<&str> = Strided("nhwcHW: n(hH)(wW)c HW nhwc");
const NCHW: Indexing<&str> = Strided("nchwHW: nc(hH)(wW) HW nchw");
const NDHWC: Indexing<&str> = Strided("ndhwcDHW: n(dD)(hH)(wW)c DHW ndhwc");
