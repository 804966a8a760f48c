import type { Tree } from "web-tree-sitter";

type Step = `goto_${"first_child" | "next_sibling" | "parent"}`;
type Question = `current_${"node_type_id" | "field_id" | "node_is_named"}` | `${"start" | "end"}_index`;
type Export = "root_node" | `cursor_${"new" | "delete" | Step | Question}`;

/** Emscripten adds the runtime's functions to the options that it is started with. Each takes a tree's address. */
export const runtimeExports = {} as Record<`_ts_tree_${Export}_wasm`, (tree: number) => number>;

/**
 * A cursor for visiting every node. The binding's own copies its state in and out of WebAssembly at each call, which
 * costs more than the walk. This one leaves it there, so nothing else may touch a tree until it is closed.
 */
export class Walker {
  readonly #tree: number;

  constructor(tree: Tree) {
    this.#tree = (tree as unknown as [address: number])[0];
    runtimeExports._ts_tree_root_node_wasm(this.#tree);
    runtimeExports._ts_tree_cursor_new_wasm(this.#tree);
  }

  toFirstChild(): boolean {
    return runtimeExports._ts_tree_cursor_goto_first_child_wasm(this.#tree) === 1;
  }

  toNextSibling(): boolean {
    return runtimeExports._ts_tree_cursor_goto_next_sibling_wasm(this.#tree) === 1;
  }

  toParent(): boolean {
    return runtimeExports._ts_tree_cursor_goto_parent_wasm(this.#tree) === 1;
  }

  isNamed(): boolean {
    return runtimeExports._ts_tree_cursor_current_node_is_named_wasm(this.#tree) === 1;
  }

  typeId(): number {
    return runtimeExports._ts_tree_cursor_current_node_type_id_wasm(this.#tree);
  }

  fieldId(): number {
    return runtimeExports._ts_tree_cursor_current_field_id_wasm(this.#tree);
  }

  start(): number {
    return runtimeExports._ts_tree_cursor_start_index_wasm(this.#tree);
  }

  end(): number {
    return runtimeExports._ts_tree_cursor_end_index_wasm(this.#tree);
  }

  close(): void {
    runtimeExports._ts_tree_cursor_delete_wasm(this.#tree);
  }
}
