package event

// InteractionOpened asks a person for something.
type InteractionOpened struct {
	InteractionID string `json:"interactionId"`
	// Subject is the call, turn, task or response that waits for the answer.
	Subject Ref     `json:"subject"`
	Request Request `json:"request"`
	// Origin is set if the request is relayed from elsewhere, such as a child.
	Origin   Origin   `json:"origin,omitzero"`
	Audience Audience `json:"audience,omitzero"`
}

// RequestKind says what a person is asked for. Later servers may add kinds,
// which the common fields of a [Request] can still show.
type RequestKind string

// The known kinds of request.
const (
	RequestApproval RequestKind = "approval"
	RequestQuestion RequestKind = "question"
	RequestSignIn   RequestKind = "sign-in"
	RequestBudget   RequestKind = "budget"
)

// The ids of an approval's options.
const (
	OptionApprove = "approve"
	OptionDeny    = "deny"
)

// Request is what a person is asked.
type Request struct {
	Kind    RequestKind `json:"kind"`
	Prompt  string      `json:"prompt"`
	Title   string      `json:"title,omitzero"`
	Options []Option    `json:"options,omitzero"`
	// AllowFreeform says whether a text may stand in for an option.
	AllowFreeform Optional[bool] `json:"allowFreeform,omitzero"`
	// Display is a hint: "confirmation", "select" or "text".
	Display         string `json:"display,omitzero"`
	InitialOptionID string `json:"initialOptionId,omitzero"`
	Link            Link   `json:"link,omitzero"`
	SignIn          SignIn `json:"signIn,omitzero"`
}

// Option is one choice of a [Request].
type Option struct {
	ID          string `json:"id"`
	Label       string `json:"label"`
	Description string `json:"description,omitzero"`
	// Style is a hint: "primary", "danger" or "default".
	Style string `json:"style,omitzero"`
}

// Link is a page for the person to open. Check its scheme before you show it.
type Link struct {
	URL   string `json:"url"`
	Label string `json:"label,omitzero"`
}

// SignIn is the challenge of a sign-in.
type SignIn struct {
	Name         string    `json:"name"`
	DisplayName  string    `json:"displayName,omitzero"`
	URL          string    `json:"url,omitzero"`
	UserCode     string    `json:"userCode,omitzero"`
	ExpiresAt    Timestamp `json:"expiresAt,omitzero"`
	Instructions string    `json:"instructions,omitzero"`
	// CallbackURL is private. Views and messages leave it out.
	CallbackURL string    `json:"callbackUrl,omitzero"`
	Grant       string    `json:"grant,omitzero"`
	Principal   Principal `json:"principal,omitzero"`
	// WaitsOn is another sign-in whose answer also completes this one.
	WaitsOn string `json:"waitsOn,omitzero"`
}

// Origin is where a relayed request was first asked.
type Origin struct {
	SessionID     string    `json:"sessionId"`
	InteractionID string    `json:"interactionId"`
	Call          AskedCall `json:"call,omitzero"`
}

// AskedCall is the call that a request is about.
type AskedCall struct {
	CallID string `json:"callId"`
	Name   string `json:"name"`
	Input  JSON   `json:"input,omitzero"`
}

// Audience is who a request is for.
type Audience struct {
	PrincipalIDs []string `json:"principalIds"`
}

// InteractionSettled ends an interaction. [Accepted] and [Declined] are a
// person's decision; [Invalid], [Failed], [Withdrawn], [Interrupted],
// [Abandoned] and [Expired] are not.
type InteractionSettled struct {
	InteractionID string  `json:"interactionId"`
	Outcome       Outcome `json:"outcome"`
	Reason        string  `json:"reason,omitzero"`
	Cause         Ref     `json:"cause,omitzero"`
	// Response is an object whose members depend on the kind of request.
	Response JSON `json:"response,omitzero"`
}

// Answer is a person's answer to an interaction: an option, a text or both.
type Answer struct {
	InteractionID string `json:"interactionId,omitzero"`
	OptionID      string `json:"optionId,omitzero"`
	Text          string `json:"text,omitzero"`
}

// ResponseSubmitted says that an answer arrived.
type ResponseSubmitted struct {
	ResponseID    string `json:"responseId"`
	InteractionID string `json:"interactionId"`
	DeliveryID    string `json:"deliveryId"`
	// Value has no InteractionID. A sign-in's callback has no Value.
	Value Optional[Answer] `json:"value,omitzero"`
}

// ResponseAdmitted says that the session accepted an answer.
type ResponseAdmitted struct {
	ResponseID string `json:"responseId"`
}

// ResponseSettled ends a response: [Applied], [Refused], [Failed], [Withdrawn],
// [Abandoned] or [Expired].
type ResponseSettled struct {
	ResponseID string  `json:"responseId"`
	Outcome    Outcome `json:"outcome"`
	Reason     string  `json:"reason,omitzero"`
}

func (InteractionOpened) eventType() string  { return "interaction.opened" }
func (InteractionSettled) eventType() string { return "interaction.settled" }
func (ResponseSubmitted) eventType() string  { return "response.submitted" }
func (ResponseAdmitted) eventType() string   { return "response.admitted" }
func (ResponseSettled) eventType() string    { return "response.settled" }
