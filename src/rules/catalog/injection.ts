import { resolved } from "../code/bindings.ts";
import type { Code, CodeFile } from "../code/code.ts";
import { is, names } from "../code/names.ts";
import { optionOf, sketch } from "../code/values.ts";
import { flowsInto, isBuilt, type Sink } from "../flow/sinks.ts";
import { inputCues } from "../flow/sources.ts";
import type { Rule } from "../rule.ts";

const SHELL = /^(\/(usr\/)?bin\/)?((ba|z|da)?sh|cmd(\.exe)?|powershell)$/;
const withShell = (call: Code) => /^(true|True|["'].*)$/.test(optionOf(call, /^shell$/)?.text ?? "");

/** `run("sh", "-c", command)`, with or without a list around any of it. */
const shellScript: Sink = {
  find: (file: CodeFile) =>
    file.all("call").flatMap((call): [Code, Code | undefined][] => {
      if (!/exec|spawn|run|command|popen|call|output|process|system|capture/i.test(call.name)) return [];
      const items = call.args.flatMap((arg) =>
        resolved(arg).kind === "collection" || /^(of|asList)$/.test(arg.name) ? resolved(arg).args : arg,
      );
      const shell = items.findIndex(
        (item, at) => SHELL.test(sketch(item)) && /^[-/]l?c$/i.test(sketch(items[at + 1] ?? "")),
      );
      return shell < 0 ? [] : [[call, items[shell + 2]]];
    }),
};

export const commandInjection: Rule = {
  title: "Outside input is run as a command",
  cwe: 78,
  severity: "critical",
  certain: true,
  help: "Request data becomes part of a shell command or of code that is evaluated, so its sender can run anything on the server.",
  remedy: "Run the program with a list of arguments and no shell, or check the value against a fixed list.",
  cues: inputCues,
  inCode: flowsInto({
    destination: "a command line or evaluated code",
    sanitisers: names("*(quote|Quote|escape|Escape|shelljoin)* (shlex|Shellwords).join shell-quote shell-escape"),
    sinks: {
      javascript: [
        shellScript,
        {
          calls: names(
            "child_process.(exec|execSync) shelljs.exec execa.(command|commandSync|execaCommand) ^eval ^Function vm.runIn*",
          ),
        },
        { calls: names("child_process.(spawn|execFile)(Sync)? execa"), at: "all", when: withShell },
        { calls: names("child_process.(spawn|execFile)(Sync)?"), harmedBy: ({ before }) => !before },
      ],
      python: [
        shellScript,
        {
          calls: names(
            "os.(system|popen) subprocess.(getoutput|getstatusoutput) create_subprocess_shell exec_command ^(eval|exec)",
          ),
        },
        { calls: names("subprocess.(run|call|check_call|check_output|Popen)"), option: /^args$/, when: withShell },
      ],
      go: [
        shellScript,
        { calls: names("exec.Command"), harmedBy: ({ before }) => !before },
        { calls: names("exec.CommandContext"), at: [1], harmedBy: ({ before }) => !before },
      ],
      java: [
        shellScript,
        { calls: names("(getRuntime|Runtime).exec"), when: (_, value) => resolved(value).kind !== "collection" },
      ],
      ruby: [
        shellScript,
        {
          find: (file) =>
            file.all("string").flatMap((at): [Code, Code][] => (at.type === "subshell" ? [[at, at]] : [])),
        },
        {
          calls: names("^(Kernel.)?(system|exec|spawn|eval) IO.popen Open3.* (instance|class)_eval"),
          when: (call) => call.args.filter(({ kind }) => kind !== "pair" && kind !== "function").length === 1,
        },
      ],
    },
  }),
};

const NODE_FILES = "(fs|promises|fs-extra|fsp)";

export const pathTraversal: Rule = {
  title: "Outside input chooses a file's path",
  cwe: 22,
  severity: "critical",
  certain: true,
  help: "Request data becomes part of a path, so `../` reaches files outside the folder that was meant.",
  remedy: "Keep only the base name, or resolve the path and check that it is still inside the folder.",
  cues: inputCues,
  inCode: flowsInto({
    destination: "the path of a file",
    // An upload's temporary file is named by the server, and Go's `Clean` drops each `..` from a rooted path.
    harmedBy: ({ path, trail }) =>
      !trail.some(({ name, args }) => name === "Clean" && sketch(args[0] ?? "").startsWith("/")) &&
      !/\.files?\b.*\.(path|filepath|tempFilePath)$|^req\.file\.filename$/.test(path.join(".")),
    sanitisers: names(
      "basename Base secure_filename safe_join SecureJoin getFileName getName *(sanitize|Sanitize|slug|Slug)* parameterize extname Ext suffix (Path|PurePath).name encodeURIComponent",
    ),
    sinks: {
      javascript: [
        {
          calls: names(
            `${NODE_FILES}.(readFile|writeFile|appendFile|create(Read|Write)Stream|unlink|rm|rmdir|readdir|open|remove|outputFile|readJson)(Sync)? Bun.(file|write) Deno.(read|write)*File`,
          ),
        },
        { calls: names(`${NODE_FILES}.(rename|copyFile|cp|copy|move)(Sync)?`), at: [1] },
        { calls: names("(res|response).(sendFile|download)"), when: (call) => !optionOf(call, /^root$/) },
      ],
      python: [
        {
          calls: names(
            "^open (io|aiofiles|codecs).open send_file FileResponse os.(remove|unlink|rmdir|listdir) shutil.rmtree",
          ),
          option: /^(path|file)$/,
        },
        { calls: names("shutil.(copy*|move) os.rename"), at: [0, 1] },
        { calls: names("save"), harmedBy: isBuilt },
        { calls: names("(read|write)_(text|bytes) unlink open"), at: "receiver", harmedBy: isBuilt },
      ],
      go: [
        {
          calls: names(
            "(os|ioutil).(Open|OpenFile|Create|ReadFile|WriteFile|ReadDir|Remove|RemoveAll) (Context|Ctx).(File|FileAttachment|Attachment|SendFile|Download)",
          ),
        },
        { calls: names("http.ServeFile"), at: [2], harmedBy: ({ path }) => !path[0]?.endsWith("URL.Path") },
        { calls: names("SaveUploadedFile SaveFile"), at: [1] },
      ],
      java: [
        {
          calls: names(
            "Files.(read*|write*|new*|delete*|lines|list) File(Input|Output)Stream File(Reader|Writer) RandomAccessFile (FileSystem|Url|Path)Resource FileUtils.* transferTo",
          ),
        },
        { calls: names("Files.(copy|move)"), at: [0, 1], harmedBy: isBuilt },
        { calls: names("File.delete"), at: "receiver" },
      ],
      ruby: [
        {
          calls: names(
            "(File|IO).(read|binread|readlines|open|write|binwrite|delete|unlink|foreach) ^File FileUtils.(rm*|cp*|mv) ^send_file",
          ),
          when: (_, value) => !is(value, /tempfile|\.path$/),
        },
      ],
    },
  }),
};

const NAMES_UNSAFE_LOADER = /unsafe_load|Loader=yaml\.(Unsafe)?Loader/;
const loadsAnyClass = (call: Code) => !/safe|Safe|BaseLoader|FullLoader/.test(call.text);

export const unsafeDeserialization: Rule = {
  title: "Outside input is deserialised into objects",
  cwe: 502,
  severity: "critical",
  certain: true,
  help: "Request data goes to a loader that can build any object, which lets its sender run code.",
  remedy: "Use JSON or the loader's safe variant, and validate the result.",
  cues: (file) => [...inputCues(file), { holds: [NAMES_UNSAFE_LOADER] }],
  inCode: flowsInto({
    destination: "a loader that can build any object",
    // With this loader named, the only question is whether anything untrusted is ever passed.
    suspects: (_, at) => at.file.language === "python" && NAMES_UNSAFE_LOADER.test(at.text.slice(0, 200)),
    sinks: {
      javascript: [{ calls: names("unserialize (funcster|serialize-to-js).*eserialize cryo.parse") }],
      python: [
        {
          calls: names(
            "(pickle|cPickle|_pickle|dill|cloudpickle|marshal|joblib).(load|loads|Unpickler) jsonpickle.decode read_pickle yaml.unsafe_load*",
          ),
        },
        { calls: names("yaml.(load|load_all)"), when: loadsAnyClass },
      ],
      java: [
        {
          calls: names("readObject readUnshared"),
          at: "receiver",
          when: (call) => !/setObjectInputFilter|ValidatingObjectInput/.test(call.file.text),
        },
        { calls: names("XMLDecoder SerializationUtils.deserialize fromXML") },
        { calls: names("Yaml.(load|loadAll)"), when: (call) => !call.file.text.includes("SafeConstructor") },
      ],
      ruby: [
        {
          calls: names("Marshal.(load|restore) (YAML|Psych).(unsafe_load|load|load_stream) Oj.(load|object_load)"),
          when: (call) => !/mode: :(strict|compat)/.test(call.text),
        },
      ],
    },
  }),
};
