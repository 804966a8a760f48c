import { cargo } from "./cargo.ts";
import { go } from "./go.ts";
import { jvm } from "./jvm.ts";
import { node } from "./node.ts";
import { python } from "./python.ts";
import { ruby } from "./ruby.ts";

export const ecosystems = [node, python, go, cargo, jvm, ruby];
