//! The list of all operations, for callers that pick one by number or by name.

use std::collections::HashMap;

use lazy_static::lazy_static;

use crate::families;
pub use crate::operation::{Form, Operation, Param};

/// The operations of one file under `families`.
pub struct Family {
    /// Its heading in the reference.
    pub title: &'static str,
    /// Its operations, in the order of their declaration.
    pub operations: &'static [Operation],
}

/// Every family, in the order of the reference.
pub const FAMILIES: &[Family] = &[
    Family { title: "Creation", operations: families::creation::OPERATIONS },
    Family { title: "Random", operations: families::random::OPERATIONS },
    Family { title: "Arithmetic", operations: families::arithmetic::OPERATIONS },
    Family { title: "Maths functions", operations: families::maths::OPERATIONS },
    Family { title: "Bits", operations: families::bitwise::OPERATIONS },
    Family { title: "Comparisons and logic", operations: families::logic::OPERATIONS },
    Family { title: "Reductions", operations: families::reduction::OPERATIONS },
    Family { title: "Statistics", operations: families::statistics::OPERATIONS },
    Family { title: "Quantiles", operations: families::quantiles::OPERATIONS },
    Family { title: "Sorting and searching", operations: families::sorting::OPERATIONS },
    Family { title: "Sets and counts", operations: families::sets::OPERATIONS },
    Family { title: "Shapes and copies", operations: families::manipulation::OPERATIONS },
    Family { title: "Patterns", operations: families::patterns::OPERATIONS },
    Family { title: "Indexing", operations: families::indexing::OPERATIONS },
    Family { title: "Linear algebra", operations: families::linalg::OPERATIONS },
    Family { title: "Factorizations and solvers", operations: families::factorization::OPERATIONS },
    Family { title: "Neural networks", operations: families::network::OPERATIONS },
    Family { title: "Convolution and pooling", operations: families::convolution::OPERATIONS },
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
