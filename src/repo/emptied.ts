import type { Node } from "web-tree-sitter";
import type { Grammar } from "./grammars.ts";
import { withSyntax } from "./syntax.ts";

const FUNCTIONS = [
  ...["function_declaration", "function_expression", "arrow_function", "method_definition"],
  ...["function_definition", "method_declaration", "method", "singleton_method", "function_item"],
];

/** A function that no other function holds. */
export interface Routine {
  name: string;
  line: number;
  endLine: number;
  /** The edit that makes it return at once with nothing. */
  emptying: { start: number; end: number; text: string };
}

/** Undefined for a language with no grammar. */
export function routinesIn(path: string, text: string): Promise<Routine[] | undefined> {
  return withSyntax(path, text, (root, grammar) => {
    const routines: Routine[] = [];
    let reached = 0;
    for (const node of root.descendantsOfType(FUNCTIONS)) {
      const body = node.childForFieldName("body");
      if (!body || node.startIndex < reached) continue;
      reached = node.endIndex;
      const name = (node.childForFieldName("name") ?? node.parent?.childForFieldName("name"))?.text ?? "";
      const [line, endLine] = [node.startPosition.row + 1, node.endPosition.row + 1];
      routines.push({ name, line, endLine, emptying: emptying(node, body, grammar) });
    }
    return routines;
  });
}

export function withEmptied(text: string, routines: Routine[]): string {
  let [emptied, position] = ["", 0];
  for (const { emptying } of routines) {
    emptied += text.slice(position, emptying.start) + emptying.text;
    position = emptying.end;
  }
  return emptied + text.slice(position);
}

/** Where a compiler looks on, the old body stays behind the return, so that its imports are still used. */
function emptying(node: Node, body: Node, grammar: Grammar): Routine["emptying"] {
  const instead = (text: string) => ({ start: body.startIndex, end: body.endIndex, text });
  const first = (text: string) => ({ start: body.startIndex + 1, end: body.startIndex + 1, text });
  switch (grammar) {
    case "python":
      return instead("return None");
    case "ruby":
      return instead("nil");
    case "rust":
      return first(" if true { return Default::default(); }");
    case "go":
      return first(` if true { return ${goZeros(node.childForFieldName("result"))} };`);
    case "java":
      return first(` if (true) return ${javaZero(node.childForFieldName("type")?.type)};`);
    default: {
      const nothing = grammar === "javascript" ? "undefined" : "(undefined as never)";
      return body.type === "statement_block" ? first(` if (Date.now()) return ${nothing};`) : instead(nothing);
    }
  }
}

function goZeros(result: Node | null): string {
  const types = result?.type === "parameter_list" ? result.namedChildren : result ? [result] : [];
  if (types.some((each) => each.type === "parameter_declaration" && each.childForFieldName("name"))) return "";
  return types.map(({ text }) => `*new(${text})`).join(", ");
}

function javaZero(type = ""): string {
  const zeros: Record<string, string> = {
    void_type: "",
    boolean_type: "false",
    integral_type: "0",
    floating_point_type: "0",
  };
  return zeros[type] ?? "null";
}
