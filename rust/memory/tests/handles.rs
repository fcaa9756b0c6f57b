//! The handle table on one thread. `loom.rs` has the races.

use tenure_memory::{HANDLE_BITS, HandleTable};

#[test]
fn values_are_found_across_many_segments() {
    let table = HandleTable::default();
    let handles: Vec<u64> = (0..10_000).map(|n| table.insert(n).unwrap()).collect();
    assert_eq!(table.live(), 10_000);
    assert!((0..).zip(handles).all(|(n, handle)| table.remove(handle) == Some(n)));
    assert_eq!(table.live(), 0);
}

#[test]
fn stale_and_made_up_handles_find_nothing() {
    let table = HandleTable::default();
    let stale = table.insert("old").unwrap();
    table.remove(stale);
    let fresh = table.insert("new").unwrap();
    for handle in [stale, 0, 1, fresh + 1, 1 << 25, u64::MAX] {
        assert_eq!((table.with(handle, |value| *value), table.remove(handle)), (None, None));
    }
    assert_eq!(table.with(fresh | u64::MAX << HANDLE_BITS, |value| *value), Some("new"));
}

#[test]
fn clearing_drops_every_value_and_leaves_the_table_usable() {
    let (table, value) = (HandleTable::default(), std::rc::Rc::new(()));
    let handles: Vec<u64> = (0..1000).map(|_| table.insert(value.clone()).unwrap()).collect();
    table.remove(handles[500]);
    table.clear();
    assert_eq!((table.live(), std::rc::Rc::strong_count(&value)), (0, 1));
    assert!(!handles.contains(&table.insert(value).unwrap()));
}
