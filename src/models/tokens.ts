/** In code and English. */
export const BYTES_PER_TOKEN = 3.7;

/** Going by bytes keeps other scripts from being counted short. */
export const likelyTokens = (text: string) => Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);

/** What any tokenizer should count at least. Some take a whole run of spaces as one token. */
export const fewestTokens = (text: string) => text.replace(/\s{2,}/g, " ").length / 4;
