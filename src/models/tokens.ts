/** Code and English run to about 3.7 bytes a token. Going by bytes keeps other scripts from being counted short. */
export const likelyTokens = (text: string) => Math.ceil(Buffer.byteLength(text) / 3.7);

/** What any tokenizer should count at least. Some take a whole run of spaces as one token. */
export const fewestTokens = (text: string) => text.replace(/\s{2,}/g, " ").length / 4;
