const STATUSES = { A: "added", D: "removed", M: "modified", R: "renamed", T: "changed" };

/** The three-dot diff, which is the one that pull requests show. */
export function changedFiles(git, base, head) {
  const fields = git.run(["diff", "--name-status", "-z", "-M", `${base}...${head}`]).split("\0");
  const files = [];
  while (fields.length > 1) {
    const status = STATUSES[fields.shift()[0]];
    const previous = status === "renamed" ? fields.shift() : undefined;
    files.push({ status, previous, path: fields.shift() });
  }
  return files;
}

/** Nothing for a binary file or a plain rename. */
export function patchOf(git, base, head, file) {
  const paths = [file.previous, file.path].filter(Boolean);
  const diff = git.run(["diff", "-M", `${base}...${head}`, "--", ...paths]);
  return diff.match(/^@@ .*/ms)?.[0];
}

export function hunksOf(patch = "") {
  return patch
    .split(/(?<=\n)(?=@@ )/)
    .filter(Boolean)
    .map((text) => {
      const [, left, leftCount = 1, right, rightCount = 1] = text.match(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/);
      const spans = { LEFT: [Number(left), Number(leftCount)], RIGHT: [Number(right), Number(rightCount)] };
      return { text, covers: (side, line) => line >= spans[side][0] && line < spans[side][0] + spans[side][1] };
    });
}
