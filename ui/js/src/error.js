/** @import { ChatError as Declared, ErrorCode } from "../types/index.js" */

/** @implements {Declared} */
export class ChatError extends Error {
  /**
   * @param {ErrorCode} code
   * @param {string} message
   * @param {ErrorOptions} [options]
   */
  constructor(code, message, options) {
    super(message, options);
    this.name = "ChatError";
    this.code = code;
  }
}
