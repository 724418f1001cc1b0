// Opens what `cipher.py` sealed.
window.AgentScopeEncryption ??= /** @type {EncryptionGlobal} */ ({});

AgentScopeEncryption.cipher = async (key) => {
  const NONCE_BYTES = 12;
  const NAME_BYTES = 12;
  const { subtle } = crypto;
  const utf8 = new TextEncoder();

  /** @param {string} base64 */
  function bytesOf(base64) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
    return bytes;
  }

  /**
   * Reading it through a `Response` would wait for other work of the page, several times over.
   * @param {ArrayBuffer} packed
   */
  async function unpacked(packed) {
    const source = new ReadableStream({
      start(stream) {
        stream.enqueue(packed);
        stream.close();
      },
    });
    const pieces = source.pipeThrough(new DecompressionStream("gzip")).pipeThrough(new TextDecoderStream()).getReader();
    let text = "";
    for (let piece = await pieces.read(); !piece.done; piece = await pieces.read()) text += piece.value;
    return text;
  }

  const secret = bytesOf(key.replaceAll("-", "+").replaceAll("_", "/"));
  const siteKey = await subtle.importKey("raw", secret, "HKDF", false, ["deriveKey"]);

  /** @type {(purpose: string, algorithm: AesDerivedKeyParams | HmacImportParams, use: KeyUsage) => Promise<CryptoKey>} */
  function keyFor(purpose, algorithm, use) {
    const info = utf8.encode(`agentscope-site ${purpose}`);
    const derivation = { name: "HKDF", hash: "SHA-256", salt: new Uint8Array(), info };
    return subtle.deriveKey(derivation, siteKey, algorithm, false, [use]);
  }

  const [contentKey, nameKey] = await Promise.all([
    keyFor("content", { name: "AES-GCM", length: 256 }, "decrypt"),
    keyFor("names", { name: "HMAC", hash: "SHA-256", length: 256 }, "sign"),
  ]);

  return {
    async open(sealed) {
      const bytes = bytesOf(sealed);
      const iv = bytes.subarray(0, NONCE_BYTES);
      const packed = await subtle.decrypt({ name: "AES-GCM", iv }, contentKey, bytes.subarray(NONCE_BYTES));
      return unpacked(packed);
    },
    async hiddenName(name) {
      const digest = new Uint8Array(await subtle.sign("HMAC", nameKey, utf8.encode(name)), 0, NAME_BYTES);
      return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
    },
  };
};
