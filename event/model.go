package event

// ModelRequested begins a model run for a turn or a context change.
type ModelRequested struct {
	RunID string `json:"runId"`
	Owner Ref    `json:"owner"`
}

// ModelStarted begins one attempt of a run. Attempts count from 0.
type ModelStarted struct {
	RunID   string `json:"runId"`
	ModelID string `json:"modelId"`
	Attempt int    `json:"attempt"`
}

// ModelRetried says that an attempt failed and the run goes on.
type ModelRetried struct {
	RunID   string    `json:"runId"`
	Attempt int       `json:"attempt"`
	Error   ErrorInfo `json:"error"`
}

// ModelSettled ends a run: [Completed], [Failed], [Interrupted] or [Abandoned].
type ModelSettled struct {
	RunID        string    `json:"runId"`
	Outcome      Outcome   `json:"outcome"`
	FinishReason string    `json:"finishReason,omitzero"`
	GenerationID string    `json:"generationId,omitzero"`
	Error        ErrorInfo `json:"error,omitzero"`
}

// ContentKind says what a part holds. Later servers may add kinds.
type ContentKind string

// The known kinds of content.
const (
	ContentText      ContentKind = "text"
	ContentReasoning ContentKind = "reasoning"
	ContentResult    ContentKind = "result"
	ContentFile      ContentKind = "file"
)

func (k ContentKind) known() bool {
	return k == ContentText || k == ContentReasoning || k == ContentResult || k == ContentFile
}

// Phase tells a turn's answer from what the model says on the way.
type Phase string

// The known phases. Read any other as narration.
const (
	PhaseNarration Phase = "narration"
	PhaseReply     Phase = "reply"
)

// ContentDelta is progress: more text for a part. Only a part's first delta has
// a Kind. A character that the server split is moved whole to the later delta.
type ContentDelta struct {
	PartID string      `json:"partId"`
	Kind   ContentKind `json:"kind,omitzero"`
	Delta  string      `json:"delta" bind:"mark"`
}

// ContentCompleted holds a part's whole value.
type ContentCompleted struct {
	PartID string `json:"partId"`
	// RunID is empty if the turn itself wrote the part.
	RunID    string      `json:"runId,omitzero"`
	Kind     ContentKind `json:"kind"`
	Phase    Phase       `json:"phase"`
	Value    JSON        `json:"value,omitzero"`
	ValueRef ValueRef    `json:"valueRef,omitzero"`
	// Interrupted means that a cancel cut the part short.
	Interrupted  bool   `json:"interrupted,omitzero"`
	MediaType    string `json:"mediaType,omitzero"`
	FallbackText string `json:"fallbackText,omitzero"`
}

func (ModelRequested) eventType() string   { return "model.requested" }
func (ModelStarted) eventType() string     { return "model.started" }
func (ModelRetried) eventType() string     { return "model.retried" }
func (ModelSettled) eventType() string     { return "model.settled" }
func (ContentDelta) eventType() string     { return "content.delta" }
func (ContentCompleted) eventType() string { return "content.completed" }
