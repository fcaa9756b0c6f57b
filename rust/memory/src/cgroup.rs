//! The memory that Linux lets this process have, by the control groups that it is in.
//!
//! A container sees its own group as the root of the hierarchy. Under systemd, Slurm or YARN the
//! process is somewhere below the root, and the limit may be on its group or on any above it.

use std::fs;
use std::path::{Path, PathBuf};

/// The least limit on the process's groups, if there is one. `root` is that of the file system.
pub fn memory_limit(root: &Path) -> Option<u64> {
    let read = |path| fs::read(root.join(path)).ok();
    let (groups, mounts) = (read("proc/self/cgroup")?, read("proc/self/mountinfo")?);
    let (groups, mounts) = (String::from_utf8_lossy(&groups), String::from_utf8_lossy(&mounts));
    let limit = |line: &str| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let unified = controllers.is_empty();
        let mount =
            mounts.lines().filter_map(Mount::parse).filter(|mount| mount.unified == unified);
        let mount = mount.max_by_key(|mount| Path::new(group).starts_with(&mount.group))?;
        (unified || has_memory(controllers)).then(|| mount.limit(root, Path::new(group)))?
    };
    groups.lines().filter_map(limit).min()
}

fn has_memory(list: &str) -> bool {
    list.split(',').any(|name| name == "memory")
}

/// A place where a hierarchy that can limit memory is mounted.
struct Mount {
    /// Whether it is of version 2.
    unified: bool,
    /// The group that its top folder stands for.
    group: PathBuf,
    folder: PathBuf,
}

impl Mount {
    fn parse(line: &str) -> Option<Self> {
        let (place, kind) = line.split_once(" - ")?;
        let unified = match kind.split(' ').collect::<Vec<_>>()[..] {
            ["cgroup2", ..] => true,
            ["cgroup", _, options] if has_memory(options) => false,
            _ => return None,
        };
        let unescaped = |path: &str| path.replace(r"\040", " ").replace(r"\134", r"\").into();
        let mut paths = place.split(' ').skip(3).map(unescaped);
        Some(Self { unified, group: paths.next()?, folder: paths.next()? })
    }

    fn limit(&self, root: &Path, group: &Path) -> Option<u64> {
        let top = root.join(self.folder.strip_prefix("/").ok()?);
        let below = group.strip_prefix(&self.group).unwrap_or(Path::new(""));
        let limit = |folder: &Path| {
            let read = |name| fs::read_to_string(top.join(folder).join(name)).ok();
            if self.unified {
                return read("memory.max")?.trim().parse().ok();
            }
            // This figure also covers the groups above a container's, which it cannot see.
            let figures = read("memory.stat")?;
            let mut lines = figures.lines();
            lines.find_map(|line| line.strip_prefix("hierarchical_memory_limit "))?.parse().ok()
        };
        below.ancestors().filter_map(limit).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIFIED: &str = "30 24 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n";

    fn limit(groups: &str, mounts: &str, files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        let own = [("proc/self/cgroup", groups), ("proc/self/mountinfo", mounts)];
        let theirs = files.iter().map(|(name, text)| (format!("sys/fs/cgroup/{name}"), *text));
        for (name, text) in
            own.map(|(name, text)| (name.to_owned(), text)).into_iter().chain(theirs)
        {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        memory_limit(root.path())
    }

    #[test]
    fn the_least_limit_on_the_way_up_from_the_process_holds() {
        let files = [
            ("slurm/memory.max", "9000\n"),
            ("slurm/job 7/memory.max", "2000\n"),
            ("slurm/job 7/task/memory.max", "max\n"),
            ("slurm/other/memory.max", "10\n"),
        ];
        assert_eq!(limit("0::/slurm/job 7/task\n", UNIFIED, &files), Some(2000));
        assert_eq!(limit("0::/slurm\n", UNIFIED, &files), Some(9000));
        assert_eq!(limit("0::/\n", UNIFIED, &files), None);
        assert_eq!(limit("0::/\n", UNIFIED, &[("memory.max", "500\n")]), Some(500));
    }

    #[test]
    fn version_1_is_read_where_its_memory_controller_is_mounted() {
        let mounts = |group: &str| {
            format!(
                "1 0 0:1 / /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu\n\
                 2 0 0:2 {group} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n\
                 3 0 0:3 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n"
            )
        };
        let groups = "4:cpu:/small\n3:memory:/yarn/c1\n0::/\n";
        let files = [
            ("memory/memory.stat", "cache 0\nhierarchical_memory_limit 8000\n"),
            ("memory/yarn/c1/memory.stat", "hierarchical_memory_limit 3000\n"),
            ("memory/small/memory.stat", "hierarchical_memory_limit 1\n"),
        ];
        assert_eq!(limit(groups, &mounts("/"), &files), Some(3000));
        assert_eq!(limit(groups, &mounts("/yarn/c1"), &files), Some(8000));
    }

    #[test]
    fn a_system_without_groups_has_no_limit() {
        assert_eq!(memory_limit(tempfile::tempdir().unwrap().path()), None);
        assert_eq!(limit("", "", &[]), None);
    }
}
