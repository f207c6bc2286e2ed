package matrix

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"

	"maunium.net/go/mautrix/id"
)

// OpenType is the one kind of event that goes unencrypted. Two Deskbridges pair through it, before either has the other's key.
const OpenType = "app.deskbridge.pair.v1"

// AllDevices stands for each device of a user.
const AllDevices id.DeviceID = "*"

// SendOpenly sends an event of the OpenType, now or not at all.
func (c *Channel) SendOpenly(ctx context.Context, user id.UserID, device id.DeviceID, content any) error {
	body := map[string]map[id.UserID]map[id.DeviceID]any{"messages": {user: {device: content}}}
	address := c.client.BuildClientURL("v3", "sendToDevice", OpenType, rand.Text())
	return c.explain(retry(ctx, func() error {
		_, err := c.client.MakeRequest(ctx, http.MethodPut, address, body, nil)
		return err
	}))
}

func overhear(raw json.RawMessage, handler Handler) {
	var event struct {
		Type    string          `json:"type"`
		Sender  id.UserID       `json:"sender"`
		Content json.RawMessage `json:"content"`
	}
	if json.Unmarshal(raw, &event) == nil && event.Type == OpenType {
		handler.Overhear(event.Sender, event.Content)
	}
}

// Pin returns what others pin of this device.
func (d Device) Pin() Pin { return Pin{User: d.User, Device: d.ID, Key: d.Key} }
