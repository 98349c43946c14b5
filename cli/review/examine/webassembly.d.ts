/** Node has these, and its types leave them to the DOM's. */
declare namespace WebAssembly {
  class Memory {
    constructor(pages: { initial: number; maximum?: number });
    readonly buffer: ArrayBuffer;
  }
  function compile(bytes: Uint8Array): Promise<Module>;
}
