//! The list of all operations, for callers that pick one by number or by name.

use std::collections::HashMap;

use lazy_static::lazy_static;

use crate::families;
pub use crate::operation::{Form, Operation, Param};

/// The operations of one file under `families`.
pub struct Family {
    /// The name of its file, and of its page in the reference.
    pub name: &'static str,
    /// Its heading in the reference.
    pub title: &'static str,
    /// Its operations, in the order of their declaration.
    pub operations: &'static [Operation],
}

macro_rules! families {
    ($($name:ident: $title:literal,)+) => {
        &[$(Family { name: stringify!($name), title: $title, operations: families::$name::OPERATIONS }),+]
    };
}

/// Every family, in the order of the reference.
pub const FAMILIES: &[Family] = families![
    creation: "Creation",
    random: "Random",
    arithmetic: "Arithmetic",
    maths: "Maths functions",
    complex: "Complex numbers",
    bitwise: "Bits",
    logic: "Comparisons and logic",
    reduction: "Reductions",
    statistics: "Statistics",
    quantiles: "Quantiles",
    missing: "Missing values",
    distributions: "Histograms and covariances",
    sorting: "Sorting and searching",
    sets: "Sets and counts",
    manipulation: "Shapes and copies",
    stacking: "Stacking and editing",
    patterns: "Patterns",
    indexing: "Indexing",
    positions: "Making indices",
    linalg: "Linear algebra",
    matrices: "Matrices",
    factorization: "Factorizations and solvers",
    numerical: "Samples and polynomials",
    fourier: "Fourier transforms",
    spectra: "Windows and spectrograms",
    network: "Neural networks",
    decoding: "Decoding with a cache",
    quantized: "Quantised weights",
    integers: "Integer products",
    trees: "Decision trees",
    activations: "Activations",
    channels: "Normalising channels",
    losses: "Losses",
    convolution: "Convolution",
    pooling: "Pooling",
    resampling: "Resampling",
];

lazy_static! {
    static ref ALL: Vec<&'static Operation> =
        FAMILIES.iter().flat_map(|family| family.operations).collect();
}

/// Every operation. Its position here is the number by which generated Java calls it.
#[inline]
pub fn all() -> &'static [&'static Operation] {
    &ALL
}

/// The operation whose name in camel case is `name`.
pub fn find(name: &str) -> Option<&'static Operation> {
    lazy_static! {
        static ref BY_NAME: HashMap<String, &'static Operation> =
            all().iter().map(|&operation| (operation.java_name(), operation)).collect();
    }
    BY_NAME.get(name).copied()
}

/// A hash of the operations' numbers and parameters, by which Java knows its own library.
pub fn fingerprint() -> u64 {
    let mut text = env!("CARGO_PKG_VERSION").to_owned();
    for operation in all() {
        text += operation.name;
        text.extend(operation.params.iter().map(|p| format!("{:?}{}", p.kind, p.optional)));
    }
    // FNV-1a, since the standard hasher may change with the compiler.
    text.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}
