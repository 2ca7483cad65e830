-- Version 1. Times are milliseconds since 1970.

CREATE TABLE evestore_schema (version INTEGER NOT NULL);

-- state is 'listed', 'deleted', or 'replaced' by the chat whose id is replaced_by.
-- holder is null unless the chat is unfinished.
CREATE TABLE evestore_chats (
	number       {serial},
	owner        TEXT NOT NULL,
	id           TEXT NOT NULL,
	state        TEXT NOT NULL DEFAULT 'listed',
	replaced_by  TEXT NOT NULL DEFAULT '',
	revision     BIGINT NOT NULL DEFAULT 0,
	title        TEXT NOT NULL DEFAULT '',
	active_at    BIGINT NOT NULL DEFAULT 0,
	working      BOOLEAN NOT NULL DEFAULT FALSE,
	needs_answer BOOLEAN NOT NULL DEFAULT FALSE,
	ended        BOOLEAN NOT NULL DEFAULT FALSE,
	holder       TEXT,
	held_until   BIGINT NOT NULL DEFAULT 0,
	UNIQUE (owner, id)
);
CREATE INDEX evestore_chats_listed ON evestore_chats (owner, active_at, number) WHERE state = 'listed';
CREATE INDEX evestore_chats_held ON evestore_chats (holder) WHERE holder IS NOT NULL;

-- path and previews are JSON arrays. id is a hash of path, which may be too long
-- for an index. size counts the bytes of the chunks that are no previews.
CREATE TABLE evestore_streams (
	chat            BIGINT NOT NULL,
	id              {bytes} NOT NULL,
	path            TEXT NOT NULL,
	observation_key {bytes} NOT NULL,
	position        BIGINT NOT NULL,
	gap             TEXT NOT NULL,
	previews        TEXT NOT NULL,
	size            BIGINT NOT NULL,
	PRIMARY KEY (chat, id)
);

CREATE TABLE evestore_chunks (
	chat     BIGINT NOT NULL,
	stream   {bytes} NOT NULL,
	position BIGINT NOT NULL,
	preview  BIGINT NOT NULL,
	crc32c   BIGINT NOT NULL,
	text     {bytes} NOT NULL,
	PRIMARY KEY (chat, stream, position)
);
CREATE INDEX evestore_chunks_previews ON evestore_chunks (chat, stream, preview) WHERE preview <> 0;

-- The lease has a table of its own, so that renewing it rewrites no attachment.
CREATE TABLE evestore_messages (
	chat BIGINT NOT NULL,
	id   TEXT NOT NULL,
	data {bytes} NOT NULL,
	PRIMARY KEY (chat, id)
);
CREATE TABLE evestore_senders (
	chat       BIGINT NOT NULL,
	id         TEXT NOT NULL,
	holder     TEXT NOT NULL,
	held_until BIGINT NOT NULL,
	PRIMARY KEY (chat, id)
);
CREATE INDEX evestore_senders_held ON evestore_senders (holder);
