import { Room } from "./room.ts";

const megabyte = 1024 * 1024;

// All the requests and objects of an isolate share 128 MB. What does not fit waits, with nothing loaded.

/** Large request bodies, captures and reports, while they are being read. */
export const readingRoom = new Room(32 * megabyte, 16 * megabyte);

/** The size of a capture from a forge is known only afterwards, so each is given this. */
export const usualCaptureBytes = 4 * megabyte;

/** Calls that hold their sources and prompts, mostly while they wait for a permit or an answer. */
export const callRoom = new Room(32 * megabyte, 20 * megabyte);

/** The memory that a text takes once it is parsed, and at most on the way there. */
export const bytesPerStoredByte = { parsed: 1.5, whileRead: 4 };
