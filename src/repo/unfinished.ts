/** Node exits with 0 when nothing is left to wait for, even if `work` never ended. That must not read as a pass. */
export function failUnlessEnded(work: Promise<unknown>, exitCode: number): void {
  const fail = () => {
    console.error("Pullproof stopped before its work was done.");
    process.exitCode = exitCode;
  };
  process.once("beforeExit", fail);
  void work.finally(() => process.off("beforeExit", fail));
}
