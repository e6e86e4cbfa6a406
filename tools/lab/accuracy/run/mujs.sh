# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

cat >in.js <<'EOF'
function tree(depth) { return depth ? { left: tree(depth - 1), right: tree(depth - 1) } : {}; }
function size(node) { return node.left ? 1 + size(node.left) + size(node.right) : 1; }
var words = [], caught = 0;
for (var i = 0; i < 1500; i++) {
	words.push((i * 7919 % 10007).toString(16) + "-" + Math.sqrt(i).toFixed(3));
	try { if (i % 9 == 0) null.field; } catch (error) { caught++; }
}
words.sort(function (a, b) { return a < b ? -1 : a > b; });
print(words.join(" ").replace(/([a-f]+)(\d)/g, "$2$1").split(" ").length, caught);
print(size(JSON.parse(JSON.stringify(tree(10)))), eval("(function (n) { return n * n; })")(7));
EOF
profile /corpus/bin/mujs in.js
