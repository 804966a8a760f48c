import { posix } from "node:path";
import { linesOf } from "../../core/diff.ts";
import { isTest, matcher } from "../../core/paths.ts";
import { type Change, isProductCode } from "../change.ts";
import type { Code } from "../code/code.ts";
import { importsOf } from "../code/imports.ts";
import { languageOf } from "../code/parse.ts";
import type { Report, Rule } from "../rule.ts";

const lineCount = (text = "") => text.split("\n").length - Number(text === "" || text.endsWith("\n"));

export const fileLength: Rule = {
  title: "A file grows past the length limit",
  severity: "note",
  certain: true,
  needs: "maxFileLines",
  help: "A source file is over `rules.maxFileLines`, and the change makes it longer.",
  remedy: "Split it by job.",
  async inChange(change) {
    const limit = change.config.maxFileLines ?? Infinity;
    const grown = change.files.filter(
      (file) => languageOf(file.path) && linesOf(file, "+").length > linesOf(file, "-").length,
    );
    const reports = grown.map(async (file) => {
      const lines = lineCount(await change.head.text(file.path));
      const line = linesOf(file, "+")[0]?.line ?? 1;
      return lines > limit
        ? [{ path: file.path, line, code: "", message: `It has ${lines} lines, and the limit is ${limit}.` }]
        : [];
    });
    return (await Promise.all(reports)).flat();
  },
};

/** The repository paths that an import may mean. Where a package's root lies is not known, so each is tried. */
function targetsOf(module: string, { file }: Code): string[] {
  const folder = posix.dirname(file.path);
  const dotted = file.language === "python" || file.language === "java";
  const path = dotted
    ? module.replace(/^\.+|\./g, (dots, at) => (at === 0 ? `./${"../".repeat(dots.length - 1)}` : "/"))
    : module;
  if (path.startsWith(".")) return [posix.join(folder, path)];
  if (file.language === "go")
    return path
      .split("/")
      .map((_, from, parts) => parts.slice(from).join("/"))
      .slice(1);
  if (file.language === "javascript" && !/^[@~#]\//.test(path)) return [];
  const roots = ["", "lib", ...folder.split("/").map((_, depth, parts) => parts.slice(0, depth + 1).join("/"))];
  return roots.map((root) => posix.join(root, path.replace(/^[@~#]\//, "")));
}

export const importBoundary: Rule = {
  title: "An import crosses a boundary",
  severity: "warning",
  certain: true,
  needs: "boundaries",
  help: "A file under a boundary's `from` imports one under its `deny`.",
  remedy: "Move the shared code to where both may import it, or pass it in.",
  inCode: (file, { boundaries }) =>
    boundaries
      .filter(({ from }) => matcher(from)(file.path))
      .flatMap(({ from, deny }) => {
        const isDenied = matcher(deny);
        return importsOf(file)
          .filter(({ module, name, at }) =>
            targetsOf(
              name && file.language === "python" ? `${module}.${name}`.replace(/^(\.+)\.(?=\w+$)/, "$1") : module,
              at,
            ).some(isDenied),
          )
          .map(({ at, module }) => ({
            at,
            identity: module,
            message: `\`${from.join("`, `")}\` may not import \`${module}\`.`,
          }));
      }),
};

export const todoComment: Rule = {
  title: "A TODO is added",
  severity: "note",
  certain: true,
  needs: "strict",
  help: "A new comment says TODO, FIXME, HACK or XXX, and names no issue or address.",
  remedy: "Do it, or file it and name the issue.",
  async inChange(change) {
    const reports = change.files.map(async (file) => {
      const lines = change
        .newLines(file)
        .filter(({ text }) => /\b(TODO|FIXME|HACK|XXX)\b/.test(text) && !/#\d|[A-Z]-\d|https?:/.test(text));
      const comments = lines.length > 0 ? ((await change.head.code(file.path))?.all("comment") ?? []) : [];
      return lines
        .filter(({ line }) => comments.some((comment) => comment.line <= line && line <= comment.endLine))
        .map(({ line, text }) => ({ path: file.path, line, code: text, message: "This comment leaves work undone." }));
    });
    return (await Promise.all(reports)).flat();
  },
};

export const untestedChange: Rule = {
  title: "Source changed and no test did",
  severity: "note",
  certain: true,
  needs: "strict",
  help: "The change adds lines to source files, and touches no test.",
  remedy: "Add a test that fails without the change.",
  inChange(change) {
    if (change.allFiles.some(({ path }) => isTest(path))) return [];
    const edits = change.files
      .filter(({ path }) => languageOf(path) && isProductCode(path))
      .flatMap((file) =>
        change
          .newLines(file)
          .filter(({ text }) => /^\s*[^\s/#*]/.test(text))
          .slice(0, 1)
          .map(({ line }) => ({ path: file.path, line })),
      );
    return edits.slice(0, 1).map((first) => ({
      ...first,
      code: "",
      message: `No test changed with ${edits.length === 1 ? "this file" : `this and ${edits.length - 1} more`}.`,
    }));
  },
};

const STYLED = /\.(css|scss|sass|less|html|vue|svelte|astro|[jt]sx?)$/;
const COLOUR =
  /(?<=(?:[:,(]\s*["'`]?|-\[|\w |(?:color|fill|stroke)=["']))#(?:[\da-f]{8}|[\da-f]{6}|[\da-f]{3,4})(?![\w-])|\b(?:rgb|hsl|oklch)a?\([\d\s.,%/]+\)/gi;
const FONT = /font-?family["']?\s*[:=]\s*([^;{}]+)/i;
const GENERIC_FONT =
  /^(serif|sans-serif|monospace|cursive|system-ui|ui-[\w-]+|inherit|initial|unset)$|^(var\(|\$|@)|\.|^$/;

/** `#FFF` and `#ffffff` are one colour. */
const normalColour = (colour: string) =>
  colour
    .toLowerCase()
    .replace(/[\s,]+/g, " ")
    .replace(/^#(\w)(\w)(\w)$/, "#$1$1$2$2$3$3");

function strayStyles(text: string, { colors, fonts }: NonNullable<Change["config"]["palette"]>): string[] {
  if (text.length > 1000 || /^\s*(\/\/|\/?\*)/.test(text)) return [];
  const colours = colors.length > 0 ? (text.match(COLOUR) ?? []) : [];
  const list = fonts.length > 0 ? (FONT.exec(text)?.[1]?.replace(/,\s*\w+:.*|!important/, "") ?? "") : "";
  const families = list.split(",").map((family) => family.replace(/["'`]/g, "").trim());
  return [
    ...colours.filter((colour) => !colors.map(normalColour).includes(normalColour(colour))),
    ...families.filter(
      (family) => !GENERIC_FONT.test(family) && !fonts.some((font) => font.toLowerCase() === family.toLowerCase()),
    ),
  ];
}

export const offPalette: Rule = {
  title: "A colour or font is outside the palette",
  severity: "note",
  certain: true,
  needs: "palette",
  help: "A style sheet or component uses a colour that is not in `rules.palette.colors`, or a font that is not in `rules.palette.fonts`.",
  remedy: "Use one from the palette, or add this one to it.",
  inChange: (change) =>
    change.files
      .filter(({ path }) => STYLED.test(path))
      .flatMap((file) =>
        change.newLines(file).flatMap(({ text, line }): Report[] => {
          const stray = change.config.palette ? strayStyles(text, change.config.palette) : [];
          return stray.length > 0
            ? [{ path: file.path, line, code: text, message: `Not in the palette: \`${stray.join("`, `")}\`.` }]
            : [];
        }),
      ),
};
