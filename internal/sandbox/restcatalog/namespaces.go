package restcatalog

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"terraform-provider-lakehouse/internal/sandbox/store"
)

const maxNamespaceDepth = 5

type namespaceBody struct {
	Namespace  []string          `json:"namespace"`
	Properties map[string]string `json:"properties"`
}

// namespace finds a namespace. R2 does not tell a missing one from a forbidden one,
// and answers 403 or 404 depending on the route.
func (c *call) namespace(levels []string, statusIfMissing int) (*store.Namespace, error) {
	if namespace := c.contents.Namespace(levels); namespace != nil {
		return namespace, nil
	}
	return nil, refuse(statusIfMissing, "NamespaceActionForbidden", "Namespace %s not found or action forbidden", strings.Join(levels, "."))
}

func (c *call) pathNamespace() (*store.Namespace, error) {
	return c.namespace(levels(c.PathValue("namespace")), http.StatusNotFound)
}

func (c *call) listNamespaces() ([]byte, error) {
	parent := levels(c.query("parent"))
	if c.query("parent") != "" {
		if _, err := c.namespace(parent, http.StatusForbidden); err != nil {
			return nil, err
		}
	}
	page, more := store.Page(c.contents.Children(parent, c.query("pageToken")), c.pageSize())
	result := struct {
		Namespaces [][]string `json:"namespaces"`
		Next       string     `json:"next-page-token,omitempty"`
	}{Namespaces: [][]string{}}
	for _, namespace := range page {
		result.Namespaces = append(result.Namespaces, namespace.Levels)
		if more {
			result.Next = namespace.Levels[len(namespace.Levels)-1]
		}
	}
	return json.Marshal(result)
}

func checkNamespaceName(levels []string) error {
	if len(levels) == 0 || len(levels) > maxNamespaceDepth {
		return badRequest("A namespace has 1 to %d levels", maxNamespaceDepth)
	}
	if slices.Contains([]string{"system", "examples", "information_schema"}, strings.ToLower(levels[0])) {
		return refuse(http.StatusBadRequest, "ReservedNamespace", "Namespace %s is reserved", levels[0])
	}
	for _, level := range levels {
		if level == "" || strings.ContainsAny(level, ".\x00"+store.LevelSeparator) {
			return badRequest("The namespace level %q is empty or holds a dot or separator", level)
		}
	}
	return nil
}

func checkNamespaceKeys(properties map[string]string) error {
	for key := range properties {
		if key != strings.ToLower(key) {
			return refuse(http.StatusBadRequest, "PropertyKeyNotLowercase", "The property key %q is not in lower case", key)
		}
	}
	return nil
}

func (c *call) createNamespace() ([]byte, error) {
	var body namespaceBody
	if err := cmp.Or(c.decode(&body), checkNamespaceName(body.Namespace), checkNamespaceKeys(body.Properties)); err != nil {
		return nil, err
	}
	if c.contents.Namespace(body.Namespace) != nil {
		return nil, refuse(http.StatusConflict, "NamespaceAlreadyExists", "Namespace %s already exists", strings.Join(body.Namespace, "."))
	}
	if parent := body.Namespace[:len(body.Namespace)-1]; len(parent) > 0 {
		if _, err := c.namespace(parent, http.StatusNotFound); err != nil {
			return nil, err
		}
	}
	namespace := &store.Namespace{ID: uuid.NewString(), Levels: body.Namespace, Created: time.Now().UTC()}
	namespace.Properties = map[string]string{"location": c.root() + namespace.ID}
	maps.Copy(namespace.Properties, body.Properties)
	namespace.Properties["namespace_id"] = namespace.ID
	if err := c.checkLocation(namespace.Properties["location"]); err != nil {
		return nil, err
	}
	c.contents.PutNamespace(namespace)
	return json.Marshal(namespaceBody{namespace.Levels, namespace.Properties})
}

func (c *call) loadNamespace() ([]byte, error) {
	namespace, err := c.pathNamespace()
	if err != nil {
		return nil, err
	}
	return json.Marshal(namespaceBody{namespace.Levels, namespace.Properties})
}

func (c *call) dropNamespace() ([]byte, error) {
	namespace, err := c.namespace(levels(c.PathValue("namespace")), http.StatusForbidden)
	if err != nil {
		return nil, err
	}
	if store.Any(c.contents.Children(namespace.Levels, "")) ||
		store.Any(c.contents.Relations(store.Table, namespace.Levels, "")) ||
		store.Any(c.contents.Relations(store.View, namespace.Levels, "")) {
		return nil, refuse(http.StatusConflict, "NamespaceNotEmpty", "Namespace is not empty")
	}
	c.contents.DeleteNamespace(namespace.Levels)
	return nil, nil
}

func (c *call) updateNamespace() ([]byte, error) {
	var body struct {
		Removals []string          `json:"removals"`
		Updates  map[string]string `json:"updates"`
	}
	namespace, err := c.pathNamespace()
	if err := cmp.Or(err, c.decode(&body), checkNamespaceKeys(body.Updates)); err != nil {
		return nil, err
	}
	updated := slices.AppendSeq([]string{}, maps.Keys(body.Updates))
	if slices.Contains(slices.Concat(updated, body.Removals), "location") {
		return nil, refuse(http.StatusBadRequest, "LocationCannotBeUpdated", "A namespace's location cannot be changed or removed")
	}
	removed, missing := []string{}, []string{}
	for _, key := range body.Removals {
		if slices.Contains(updated, key) {
			return nil, refuse(http.StatusUnprocessableEntity, "UnprocessableEntityException", "The property %q is both updated and removed", key)
		}
		if _, found := namespace.Properties[key]; found {
			removed = append(removed, key)
		} else {
			missing = append(missing, key)
		}
		delete(namespace.Properties, key)
	}
	maps.Copy(namespace.Properties, body.Updates)
	c.contents.PutNamespace(namespace)
	return json.Marshal(map[string][]string{"updated": updated, "removed": removed, "missing": missing})
}
