//! Maps with a quick hasher: `list` reads thousands of logs, and the default would be a good part of that time.

pub type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
pub type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;
