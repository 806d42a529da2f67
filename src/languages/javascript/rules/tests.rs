use super::VOCABULARY;
use crate::rules::tests::{allowing, banning, check};

#[test]
fn no_alias_hides_a_use() {
    #[rustfmt::skip]
    let rows = [
        ("sort Array.sort", "const a = [2, 1];\na.sort();\na['sort']();", "2 2 3 3"),
        ("Math.max", "Math.max(1, 2);\nconst m = Math;\nm.max(1);\nconst { max } = Math;\nglobalThis.Math.max(1);", "1 3 4 5"),
        ("Map eval", "new Map();\neval('1');\n`${new Map()}`;", "1 2 3"),
        ("child_process", "const c = require('child_process');\nc.exec(a);\nrequire('node:child_process');", "1 2 3"),
        ("fs.writeFileSync", "import fs from 'fs';\nfs.writeFileSync(a);\nfs.readFileSync(0);", "2"),
        ("fs.writeFileSync", "import { writeFileSync as w, readFileSync } from 'node:fs';\nw(a);\nreadFileSync(0);", "1 2"),
        ("fs.writeFileSync", "const { writeFileSync } = require('fs');\nconst { readFileSync } = require('fs');", "1"),
        ("for while lambda", "for (const x of a) {}\nwhile (a) {}\nf((x) => x);", "1 2 3"),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn the_students_names_are_no_use() {
    #[rustfmt::skip]
    let rows = [
        ("sort", "// a.sort()\nsort('a.sort()');\nfunction sort(a) { return sort(a); }", ""),
        ("sort", "class A { sort() { this.sort(); } }\nconst a = new A();\na.sort();\nf().sort();\n[1].sort();", "4? 5"),
        ("max Map", "class Map {}\nnew Map();\nlet max = 0;\nf(max, { max: 1 });", ""),
        ("sort", "import { sort } from './util.js';\nsort(a);\n--- util.js\nexport function sort(a) {}", ""),
        ("sort", "const util = require('./util');\nutil.sort(a);\n--- util.js\nfunction sort(a) {}\nmodule.exports = { sort };", ""),
        ("sort", "const { sort } = require('./util');\nsort(a);\n--- util.js\nexports.sort = (a) => a;", ""),
    ];
    check(&VOCABULARY, banning, &rows);
}

#[test]
fn only_listed_imports_are_allowed() {
    #[rustfmt::skip]
    let rows = [
        ("fs", "require('fs');\nrequire('node:fs');\nrequire('os');\nrequire('./a.js');\nimport('lodash');\nMath.max(1);\n--- a.js\n", "3 5"),
        ("fs", "import { a } from 'fs';\nimport * as b from 'os';\nimport './a.js';\nimport { c } from 'path';\n--- a.js\n", "2 4"),
    ];
    check(&VOCABULARY, allowing, &rows);
}
