export interface Confinement {
  dir: string;
  /** Where the command finds `dir`. It differs only on a backend that `remaps`. */
  seenAt: string;
  home: string;
  readable: string[];
  /** Files under a readable folder that must not be read. */
  hidden: string[];
  network: boolean;
  /** Of this machine's loopback, open even with no network. */
  ports: number[];
}

export interface Backend {
  remaps: boolean;
  /** Why it cannot run here, if it cannot. */
  problem(): Promise<string | undefined>;
  /** Calls `run` with the arguments that run a shell script in confinement. */
  confine<T>(confinement: Confinement, script: string, run: (argv: string[]) => Promise<T>): Promise<T>;
}
