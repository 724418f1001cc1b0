// What the scripts here share. They run before a page's own bundle, which replaces `AgentScope`.
interface SiteCipher {
  /** The text that was compressed, encrypted and put in Base64. Rejects if it was sealed with another key. */
  open(sealed: string): Promise<string>;
  hiddenName(name: string): Promise<string>;
}

interface SiteKeys {
  /** Takes the key out of the address, and leaves the rest of the fragment. */
  takeFromAddress(): string | null;
  inText(text: string): string | null;
  remembered(): string | null;
  remember(key: string): void;
  inLink(address: string, key: string): string;
}

interface EncryptionGlobal {
  cipher(key: string): Promise<SiteCipher>;
  keys(archive: URL, signal: AbortSignal): SiteKeys;
  /** For `AgentScope.load`, once the page is open. `payloadOf` fetches a data file. */
  load(url: string, payloadOf: (url: string) => Promise<string>): Promise<unknown>;
  /** With Material's instant navigation, these two outlive the page. */
  key?: string;
  page?: AbortController;
}

declare var AgentScopeEncryption: EncryptionGlobal;
