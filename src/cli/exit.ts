export const EXIT = { passed: 0, blocked: 1, mistake: 2, incomplete: 3 } as const;
