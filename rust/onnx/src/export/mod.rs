pub(crate) mod graph {
    use crate::file::writing::Exported;
    pub(crate) fn export(
        _: &'static tenure_memory::Pool,
        _: &tenure_graph::Symbol,
    ) -> tenure_ir::Result<Exported> {
        todo!()
    }
}
pub(crate) mod operations {
    /** x */
    pub fn exported_operations() {}
}
