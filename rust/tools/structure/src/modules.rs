//! Reading a crate's modules: what each defines, imports and mentions.
//!
//! It goes by tokens, since much of the code lies inside macros, which a parser would pass over.
//! Whatever is under `#[cfg(test)]` is left out.

use std::collections::{HashMap, HashSet};
use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The words after which an item has its name.
const DEFINERS: &[&str] = &["const", "enum", "fn", "static", "struct", "trait", "type", "union"];

/// All of one crate. The first file and the first module are its root.
#[derive(Default)]
pub struct Modules {
    pub files: Vec<File>,
    pub modules: Vec<Module>,
    /// The modules that define a macro of each name.
    pub macros: HashMap<String, Vec<usize>>,
}

#[derive(Default)]
pub struct File {
    path: PathBuf,
    pub text: String,
    /// Whether it does more than declare modules and re-export.
    pub has_code: bool,
    pub forbids_unsafe: bool,
}

#[derive(Default)]
pub struct Module {
    pub file: usize,
    pub parent: Option<usize>,
    pub children: HashMap<String, usize>,
    pub items: HashSet<String>,
    pub mentions: Vec<Mention>,
    /// Where the files of its children lie.
    folder: PathBuf,
}

/// A path, or a lone name, in the source.
pub struct Mention {
    pub path: Vec<String>,
    pub line: usize,
    pub role: Role,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    /// It is imported under this name.
    Import(String),
    Glob,
    MacroCall,
    Other,
}

impl File {
    /// Its path, from the current folder if it lies there.
    pub fn name(&self) -> String {
        let here = env::current_dir().unwrap_or_default();
        self.path.strip_prefix(here).unwrap_or(&self.path).display().to_string()
    }
}

impl Modules {
    pub fn read(root: &Path) -> Result<Self> {
        let mut modules = Self::default();
        modules.modules.push(Module { folder: root.with_file_name(""), ..Module::default() });
        modules.read_file(0, root.to_owned())?;
        Ok(modules)
    }

    fn read_file(&mut self, module: usize, path: PathBuf) -> Result<()> {
        let about = |cause: &dyn Error| format!("{}: {cause}", path.display());
        let text = fs::read_to_string(&path).map_err(|cause| about(&cause))?;
        let tokens: TokenStream = text.parse().map_err(|cause| about(&cause))?;
        self.modules[module].file = self.files.len();
        self.files.push(File { path, text, ..File::default() });
        self.scan(module, tokens, true)
    }

    /// Notes what is in some tokens. Only those `at_top` of a module define its items.
    fn scan(&mut self, module: usize, tokens: TokenStream, at_top: bool) -> Result<()> {
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        let mut rest = &tokens[..];
        while !rest.is_empty() {
            rest = match self.declaration(module, rest)? {
                Some(rest) => rest,
                None => self.code(module, rest, at_top)?,
            };
        }
        Ok(())
    }

    /// If the tokens start with an attribute, a visibility, `use` or `mod`, returns what follows.
    fn declaration<'a>(
        &mut self,
        module: usize,
        tokens: &'a [TokenTree],
    ) -> Result<Option<&'a [TokenTree]>> {
        use TokenTree::{Group, Ident};
        Ok(Some(match tokens {
            [hash, bang, Group(attribute), rest @ ..] if is(hash, "#") && is(bang, "!") => {
                let text = attribute.stream().to_string();
                self.files[0].forbids_unsafe |=
                    module == 0 && text.starts_with("forbid") && text.contains("unsafe_code");
                rest
            }
            [hash, Group(attribute), rest @ ..] if is(hash, "#") => {
                let text = attribute.stream().to_string().replace(' ', "");
                let is_for_tests = text == "cfg(test)" || text.starts_with("cfg(all(test,");
                if is_for_tests { after_item(rest) } else { rest }
            }
            [word, Group(reach), rest @ ..]
                if is(word, "pub") && reach.delimiter() == Delimiter::Parenthesis =>
            {
                rest
            }
            [word, rest @ ..] if is(word, "pub") || is(word, ";") => rest,
            [word, rest @ ..] if is(word, "use") => self.import(module, Vec::new(), rest),
            [word, Ident(name), body, rest @ ..] if is(word, "mod") => {
                self.child(module, name.to_string(), body)?;
                rest
            }
            _ => return Ok(None),
        }))
    }

    fn child(&mut self, parent: usize, name: String, body: &TokenTree) -> Result<()> {
        let Module { file, ref folder, .. } = self.modules[parent];
        let (child, folder) = (self.modules.len(), folder.join(name.trim_start_matches("r#")));
        let (beside, inside) = (folder.with_extension("rs"), folder.join("mod.rs"));
        self.modules.push(Module { file, parent: Some(parent), folder, ..Module::default() });
        self.modules[parent].children.insert(name, child);
        match body {
            TokenTree::Group(body) => self.scan(child, body.stream(), true),
            _ => self.read_file(child, if inside.exists() { inside } else { beside }),
        }
    }

    /// Notes what one tree of a `use` imports, and returns what follows it.
    fn import<'a>(
        &mut self,
        module: usize,
        mut path: Vec<String>,
        tokens: &'a [TokenTree],
    ) -> &'a [TokenTree] {
        let line = tokens.first().map_or(0, line);
        let rest = read_path(&mut path, tokens);
        if path.len() > 1 {
            path.pop_if(|last| last == "self");
        }
        let (role, rest) = match rest {
            [TokenTree::Group(branches), rest @ ..] => {
                let branches: Vec<TokenTree> = branches.stream().into_iter().collect();
                for branch in branches.split(|token| is(token, ",")) {
                    if !branch.is_empty() {
                        self.import(module, path.clone(), branch);
                    }
                }
                return rest;
            }
            [star, rest @ ..] if is(star, "*") => (Role::Glob, rest),
            [word, name, rest @ ..] if is(word, "as") => (Role::Import(name.to_string()), rest),
            _ => (Role::Import(path.last().cloned().unwrap_or_default()), rest),
        };
        self.modules[module].mentions.push(Mention { path, line, role });
        rest
    }

    /// Notes the path, the group or the sign with which the tokens start, and returns what follows.
    fn code<'a>(
        &mut self,
        module: usize,
        tokens: &'a [TokenTree],
        at_top: bool,
    ) -> Result<&'a [TokenTree]> {
        use TokenTree::{Group, Ident};
        self.files[self.modules[module].file].has_code = true;
        Ok(match tokens {
            [word, _, Ident(name), rest @ ..] if is(word, "macro_rules") => {
                self.macros.entry(name.to_string()).or_default().push(module);
                self.modules[module].items.insert(name.to_string());
                rest
            }
            [word, Ident(name), ..] if DEFINERS.iter().any(|definer| is(word, definer)) => {
                if at_top {
                    self.modules[module].items.insert(name.to_string());
                }
                &tokens[1..]
            }
            // What a macro is given may define items too.
            [bang, Group(input), rest @ ..] if is(bang, "!") => {
                self.scan(module, input.stream(), at_top)?;
                rest
            }
            [Group(group), rest @ ..] => {
                self.scan(module, group.stream(), false)?;
                rest
            }
            [dot, other, rest @ ..] if is(dot, ".") && is(other, ".") => rest,
            // A field or a method.
            [dot, Ident(_), rest @ ..] if is(dot, ".") => rest,
            [first @ Ident(_), ..] => {
                let mut path = Vec::new();
                let rest = read_path(&mut path, tokens);
                let is_call = matches!(rest, [bang, Group(_), ..] if is(bang, "!"));
                let role = if is_call { Role::MacroCall } else { Role::Other };
                self.modules[module].mentions.push(Mention { path, line: line(first), role });
                rest
            }
            _ => &tokens[1..],
        })
    }
}

/// Adds the segments with which the tokens start to `path`, and returns what follows them.
fn read_path<'a>(path: &mut Vec<String>, mut tokens: &'a [TokenTree]) -> &'a [TokenTree] {
    if tokens.first().is_some_and(|token| is(token, "$")) {
        tokens = &tokens[1..];
    }
    while let [TokenTree::Ident(segment), rest @ ..] = tokens {
        path.push(segment.to_string());
        match rest {
            [colon, other, rest @ ..] if is(colon, ":") && is(other, ":") => tokens = rest,
            _ => return rest,
        }
    }
    tokens
}

/// What follows the first item or statement.
fn after_item(tokens: &[TokenTree]) -> &[TokenTree] {
    let end = tokens.iter().position(|token| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is(token, ";"),
    });
    end.map_or(&[], |end| &tokens[end + 1..])
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(sign) => text.starts_with(sign.as_char()),
        _ => false,
    }
}

fn line(token: &TokenTree) -> usize {
    token.span().start().line
}

#[cfg(test)]
impl Modules {
    /// The crate that has these files, of which the first is its root.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Self::read(&folder.path().join(files[0].0)).unwrap()
    }
}
