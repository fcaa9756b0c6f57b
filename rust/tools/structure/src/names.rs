//! Following a path, through imports and re-exports, to the module that defines what it names.
//!
//! A method call names no module, so an `impl` in another file than its type's is not followed.

use crate::modules::{Mention, Modules, Role};

/// What a path names.
#[derive(Clone, Copy)]
enum Found {
    Module(usize),
    ItemIn(usize),
}

/// The module behind a mention in module `from`, unless that is of another crate, or a local.
pub fn definer(modules: &Modules, from: usize, mention: &Mention) -> Option<usize> {
    let mut search = Search { modules, asked: Vec::new() };
    match (search.path(from, &mention.path, mention.role == Role::Glob), &mention.role) {
        (Some(Found::ItemIn(module)), _) => Some(module),
        (Some(Found::Module(module)), Role::Import(_) | Role::Glob) => Some(module),
        // A macro is in scope wherever the text has passed it.
        (_, Role::MacroCall) if mention.path.len() == 1 => only_macro(modules, &mention.path[0]),
        _ => None,
    }
}

fn only_macro(modules: &Modules, name: &str) -> Option<usize> {
    modules.macros.get(name).filter(|definers| definers.len() == 1).map(|definers| definers[0])
}

struct Search<'a> {
    modules: &'a Modules,
    /// The lookups in progress, since imports may lead in a circle.
    asked: Vec<(usize, &'a str, bool)>,
}

impl<'a> Search<'a> {
    /// A function may share its name with a module. `wants_module` says which the last segment is.
    fn path(&mut self, from: usize, path: &'a [String], wants_module: bool) -> Option<Found> {
        let mut found = Found::Module(from);
        for (position, segment) in path.iter().enumerate() {
            let Found::Module(module) = found else { break };
            found = match segment.as_str() {
                "crate" => Found::Module(0),
                "self" => found,
                "super" => Found::Module(self.modules.modules[module].parent?),
                name => match self.name(module, name, wants_module || position + 1 < path.len()) {
                    Some(found) => found,
                    None if position == 0 => return None,
                    // It is an exported macro, or a macro has made it.
                    None => Found::ItemIn(
                        only_macro(self.modules, name).filter(|_| module == 0).unwrap_or(module),
                    ),
                },
            };
        }
        Some(found)
    }

    fn name(&mut self, module: usize, name: &'a str, wants_module: bool) -> Option<Found> {
        if self.asked.contains(&(module, name, wants_module)) {
            return None;
        }
        self.asked.push((module, name, wants_module));
        let found = self.look_in(module, name, wants_module);
        self.asked.pop();
        found
    }

    fn look_in(&mut self, index: usize, name: &'a str, wants_module: bool) -> Option<Found> {
        let module = &self.modules.modules[index];
        let child = module.children.get(name).copied().map(Found::Module);
        if wants_module && child.is_some() {
            return child;
        }
        // A prefix is a module or a type, and only a type has a capital.
        let may_be_item = !wants_module || name.starts_with(char::is_uppercase);
        if may_be_item && module.items.contains(name) {
            return Some(Found::ItemIn(index));
        }
        let imports =
            |mention: &&Mention| matches!(&mention.role, Role::Import(as_) if as_ == name);
        if let Some(import) = module.mentions.iter().find(imports) {
            return self.path(index, &import.path, wants_module).or(child);
        }
        child.or_else(|| {
            let mut globs = module.mentions.iter().filter(|mention| mention.role == Role::Glob);
            globs.find_map(|glob| match self.path(index, &glob.path, true)? {
                Found::Module(source) => self.name(source, name, wants_module),
                Found::ItemIn(_) => None,
            })
        })
    }
}
