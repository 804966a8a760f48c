import type { Kind, Language } from "./code.ts";

const SLOTS = ["name", "subject", "value", "body", "declaredType", "args"] as const;
type Slot = (typeof SLOTS)[number];

/**
 * For each slot, the choices of child to fill it with, by field, type or position. For `args` that is the child whose
 * children are the arguments, or `*` for the node's own.
 */
export type Shape = { kind: Kind } & Record<Slot, string[] | undefined>;

function shape(kind: Kind, types: string, slots: Partial<Record<Slot, string>> = {}): [string, Shape][] {
  // With the same properties in each, reading one is quick.
  const choices = Object.fromEntries(SLOTS.map((slot) => [slot, slots[slot]?.split("|")]));
  return types.split(/\s+/).map((type) => [type, { kind, ...choices } as Shape]);
}

const SHARED = [
  shape(
    "name",
    `identifier constant instance_variable this self shorthand_property_identifier
    shorthand_property_identifier_pattern`,
  ),
  shape(
    "literal",
    `number integer float int_literal float_literal decimal_integer_literal decimal_floating_point_literal true false
    null nil none null_literal undefined regex ellipsis pass_statement`,
  ),
  shape(
    "text",
    `string_fragment string_content escape_sequence interpreted_string_literal_content raw_string_literal_content
    multiline_string_fragment heredoc_content simple_symbol bare_symbol hash_key_symbol`,
  ),
  shape("comment", "comment line_comment block_comment"),
  shape(
    "string",
    `string template_string concatenated_string chained_string interpreted_string_literal raw_string_literal
    string_literal bare_string heredoc_beginning heredoc_body subshell`,
    { args: "*" },
  ),
  shape("member", "member_expression attribute selector_expression field_access scope_resolution", {
    subject: "object|operand|scope",
    name: "property|attribute|field|name",
  }),
  shape("index", "subscript_expression subscript index_expression array_access element_reference slice_expression", {
    subject: "0",
    value: "1",
  }),
  shape("call", "call_expression call new_expression method_invocation annotation marker_annotation", {
    subject: "receiver|object",
    name: "function|constructor|method|name",
    args: "arguments",
  }),
  shape("call", "object_creation_expression", { name: "type", args: "arguments" }),
  shape("binary", "binary_expression binary_operator boolean_operator comparison_operator binary range", { args: "*" }),
  shape("unary", "unary_expression unary_operator not_operator unary", { value: "0" }),
  shape("await", "await_expression await", { value: "0" }),
  shape("choice", "ternary_expression conditional", { subject: "condition" }),
  shape("choice", "conditional_expression", { subject: "1" }),
  shape(
    "assign",
    `variable_declarator assignment_expression augmented_assignment_expression assignment augmented_assignment
    operator_assignment named_expression short_var_declaration assignment_statement var_spec const_spec resource
    public_field_definition field_definition property_signature`,
    { subject: "left|name|property", value: "right|value", declaredType: "type" },
  ),
  shape("assign", "as_pattern", { subject: "alias", value: "0" }),
  shape("pair", "pair pair_pattern keyword_argument keyed_element element_value_pair jsx_attribute", {
    name: "0",
    value: "1",
  }),
  shape(
    "collection",
    `object array object_pattern array_pattern dictionary list tuple set hash string_array symbol_array literal_value
    expression_list pattern_list tuple_pattern left_assignment_list right_assignment_list array_initializer
    element_value_array_initializer`,
    { args: "*" },
  ),
  shape("collection", "composite_literal array_creation_expression", { name: "type", args: "body|value" }),
  shape("spread", "spread_element list_splat dictionary_splat variadic_argument splat_argument hash_splat_argument", {
    value: "0",
  }),
  shape(
    "function",
    `function_declaration function_expression generator_function_declaration arrow_function method_definition
    function_definition lambda method_declaration func_literal constructor_declaration lambda_expression method
    singleton_method do_block`,
    { name: "name", args: "parameters", body: "body", declaredType: "return_type|result|type" },
  ),
  shape(
    "parameter",
    `required_parameter optional_parameter assignment_pattern object_assignment_pattern default_parameter
    typed_parameter typed_default_parameter parameter_declaration variadic_parameter_declaration formal_parameter
    keyword_parameter`,
    { subject: "pattern|name|left|0", value: "value|right", declaredType: "type" },
  ),
  shape("class", "class_declaration abstract_class_declaration class_definition class record_declaration", {
    name: "name",
    subject: "class_heritage|superclasses|superclass",
    args: "parameters",
    body: "body",
  }),
  shape("if", "if_statement elif_clause if unless elsif if_modifier unless_modifier", {
    subject: "condition",
    body: "consequence|body",
  }),
  shape(
    "loop",
    "for_statement for_in_statement enhanced_for_statement for for_in_clause range_clause while_statement while",
    { subject: "left|name|pattern", value: "right|value", body: "body" },
  ),
  shape("catch", "catch_clause except_clause rescue", {
    subject: "catch_formal_parameter|value|exceptions",
    body: "body|block",
  }),
  shape("exit", "return_statement throw_statement raise_statement continue_statement break_statement return next", {
    value: "0",
  }),
  shape(
    "block",
    `program module source_file statement_block block statement_list body_statement block_body then else class_body
    constructor_body`,
  ),
  shape("import", "import_statement import_from_statement import_spec import_declaration"),
].flat();

const OWN: Partial<Record<Language, [string, Shape][][]>> = {
  go: [shape("assign", "field_declaration", { subject: "name", declaredType: "type" })],
  ruby: [
    shape("function", "block", { args: "parameters", body: "body" }),
    shape("class", "module", { name: "name", body: "body" }),
  ],
};

const SHAPES = new Map(SHARED);

export function shapeOf(type: string, language: Language): Shape | undefined {
  return OWN[language]?.flat().find(([own]) => own === type)?.[1] ?? SHAPES.get(type);
}

/** Nodes that add no meaning, and the position of the child that stands in for each. */
export const WRAPPERS = new Map<string, number>([
  ...`expression_statement parenthesized_expression parenthesized_statements as_expression satisfies_expression
    non_null_expression type_assertion_expression template_substitution interpolation jsx_expression literal_element
    as_pattern_target in`
    .split(/\s+/)
    .map((type): [string, number] => [type, 0]),
  ["cast_expression", -1],
  ["type_conversion_expression", -1],
]);

export const IGNORED = new Set([
  ..."()[]{},;:.\"'`",
  "string_start",
  "string_end",
  "heredoc_end",
  "empty_statement",
  "optional_chain",
]);
