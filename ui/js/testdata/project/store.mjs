// Uses the installed package without React, against the handler at the first argument.
import assert from "node:assert/strict";
import { argv } from "node:process";
import { test } from "node:test";
import { ChatError, createClient } from "evestore";

const url = argv[2];

/** Returns a client, and the signals of the streams that it has opened. */
function connect({ user = "alice", pageSize = 40 } = {}) {
  const streams = [];
  const client = createClient({
    url,
    pageSize,
    fetch(address, init) {
      if (JSON.parse(init.body).do === "watch") streams.push(init.signal);
      return fetch(address, { ...init, headers: { ...init.headers, User: user } });
    },
  });
  return { client, streams };
}

function until(store, holds) {
  return new Promise((resolve) => {
    const check = () => {
      if (!holds(store.getSnapshot())) return;
      unsubscribe();
      resolve(store.getSnapshot());
    };
    const unsubscribe = store.subscribe(check);
    check();
  });
}

const says = (text) => ({ state }) => state?.status === "idle" && state.messages.at(-1)?.parts.at(-1)?.text === text;
const isError = (code) => (error) => error instanceof ChatError && error.code === code;

test("messages that are sent at once go to one new chat, in order", async () => {
  const { client } = connect();
  const chat = client.chat();
  const ids = await Promise.all([chat.send("say one", [new File(["é"], "a.txt", { type: "text/plain" })]), chat.send("say two")]);
  assert.equal(ids[0], ids[1]);
  assert.equal(client.chat(ids[0]), chat);
  const { state } = await until(chat, says("two"));
  assert.deepEqual(state.messages[0].parts.map((part) => part.text ?? part.name), ["say one", "a.txt"]);
});

test("ten chats and the list share a stream, which closes with the last subscriber", async () => {
  const { client, streams } = connect({ user: "ten" });
  const ids = await Promise.all(Array.from({ length: 10 }, (_, i) => client.chat().send(`say ${i}`)));
  const stores = [client.list, ...ids.map(client.chat)];
  const leave = stores.map((store) => store.subscribe(() => {}));
  await Promise.all(ids.map((id, i) => until(client.chat(id), says(`${i}`))));
  await client.list.rename(ids[0], "Renamed");
  await client.list.delete(ids[1]);
  await client.list.create("Empty");
  await until(client.list, ({ state }) => state?.chats[0].name === "Empty" && state.chats.length === 10 && state.chats.some(({ name }) => name === "Renamed"));
  assert.ok(isError("not-found")((await until(client.chat(ids[1]), ({ error }) => error)).error));
  leave.forEach((unsubscribe) => unsubscribe());
  await Promise.resolve();
  assert.deepEqual(streams.map((signal) => signal.aborted), [true]);
});

test("earlier messages come before those that keep their identity", async () => {
  const writer = connect().client.chat();
  await writer.send("say 1");
  await until(writer, says("1"));
  const id = await writer.send("say 2");
  await until(writer, says("2"));

  const chat = connect({ pageSize: 2 }).client.chat(id);
  const before = (await until(chat, says("2"))).state;
  assert.deepEqual([before.earlier, before.messages.length], [2, 2]);
  chat.showEarlier();
  const { state } = await until(chat, (snapshot) => snapshot.state.earlier === 0);
  assert.equal(state.messages[0].parts[0].text, "say 1");
  assert.equal(state.messages[3], before.messages[1]);
});

test("a turn is stopped, and a question is answered with text", async () => {
  const chat = connect().client.chat();
  await chat.send("stall");
  await until(chat, ({ state }) => state?.stoppable);
  await chat.stop();
  await until(chat, ({ state }) => state.messages.at(-1).ending?.text === state.words.stopped);
  await chat.send("question");
  const { state } = await until(chat, (snapshot) => snapshot.state.requests.length);
  await chat.answer(state.requests[0].id, { text: "my own" });
  await until(chat, (snapshot) => JSON.stringify(snapshot.state.messages).includes('"outcome":"my own"'));
});

test("failures have codes and words", async () => {
  const chat = connect().client.chat();
  const { state } = await until(chat, (snapshot) => snapshot.state);
  await assert.rejects(chat.send(" "), { code: "invalid", message: state.words.invalid });
  await assert.rejects(chat.send("hi", [new File([new Uint8Array(state.upload.maxBytes + 1)], "big")]), isError("too-large"));
  await assert.rejects(connect({ user: "" }).client.chat().send("hi"), isError("signed-out"));
  const behindAProxy = createClient({ fetch: async () => new Response("<h1>Bad gateway</h1>", { status: 502 }) });
  await assert.rejects(behindAProxy.chat().send("hi"), isError("offline"));
  assert.ok(isError("offline")((await until(behindAProxy.list, ({ error }) => error)).error));
});
