//! The inputs that a primitive may do without.

/// Hands out `given`, in order, to the places that are `present`.
pub fn optional<T, const N: usize>(present: [bool; N], given: &[T]) -> [Option<&T>; N] {
    let mut given = given.iter();
    present.map(|present| present.then(|| given.next()).flatten())
}
