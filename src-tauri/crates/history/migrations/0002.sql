-- Each new reply is looked up by these, which must not take longer as its conversation grows.
CREATE INDEX turns_by_stream ON turns (conversation, stream_id) WHERE stream_id IS NOT NULL;
CREATE INDEX turns_by_question ON turns (conversation, answers) WHERE answers IS NOT NULL;
