import { type Code, memoized } from "./code.ts";

export interface Parameter {
  owner: Code;
  node: Code;
  position: number;
  name: string;
  optional: boolean;
  /** It takes any number of arguments. */
  rest: boolean;
  /** It can only be given by name. */
  keyword: boolean;
}

export const parametersOf = memoized((owner: Code): Parameter[] => {
  let keywordsOnly = false;
  const parameters = owner.args.flatMap((node) => {
    const shown = (node.kind === "parameter" && node.subject) || node;
    const rest = /splat|rest_pattern|spread_|variadic_|forward_/.test(`${node.type} ${shown.type}`);
    const keyword = keywordsOnly || node.type === "keyword_parameter" || /(hash|dictionary)_splat/.test(shown.type);
    keywordsOnly ||= owner.file.language === "python" && (rest || node.type === "keyword_separator");
    if (/_separator|block_parameter/.test(node.type)) return [];
    const optional = node.value !== undefined || node.type === "optional_parameter";
    // Go lets several names share one type.
    const sharing = node.children.filter(({ field }) => field === "name");
    return (sharing.length > 1 ? sharing : [shown]).map(({ name }) => ({ owner, node, name, optional, rest, keyword }));
  });
  return parameters.map((parameter, position) => ({ ...parameter, position }));
});

/** The parameters that a caller fills, which leaves out Python's `self`. */
export function passedParameters(owner: Code): Parameter[] {
  return parametersOf(owner).filter(({ name, position }) => position > 0 || !/^(self|cls|this)$/.test(name));
}
