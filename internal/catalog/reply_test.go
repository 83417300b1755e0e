package catalog_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"terraform-provider-lakehouse/internal/catalog"
	"terraform-provider-lakehouse/internal/transport"
)

var salesOrders = catalog.Ident{Namespace: []string{"sales"}, Name: "orders"}

// canned opens a catalog that has the given config and gives one reply to everything else.
func canned(t *testing.T, config string, status int, body string) (client *catalog.Client, requests *[]string) {
	t.Helper()
	requests = new([]string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/config" {
			_, _ = io.WriteString(w, config)
			return
		}
		*requests = append(*requests, r.Method+" "+r.RequestURI+" "+r.Header.Get("Authorization"))
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	client, err := catalog.NewPool(catalog.Config{Transport: transport.New(transport.Options{}), Token: "our-token"}).Client(t.Context(), server.URL, "w")
	require.NoError(t, err)
	return client, requests
}

func TestOnlyTheCatalogsOwnWordIsNotFound(t *testing.T) {
	for body, want := range map[string]bool{
		`{"error":{"type":"NoSuchTableException"}}`: true, `{"error":{"type":"TableActionForbidden"}}`: true,
		`{"error":{"type":"NoSuchNamespaceException"}}`: true, `{"error":{"type":"EntityNotFoundException"}}`: true,
		`{"error":{"type":"WarehouseNotFound"}}`: false, `{"error":{"type":"NotFound","message":"no table route"}}`: false,
		`{"errors":[{"code":7003,"message":"no route"}]}`: false, `<html>No such table</html>`: false, ``: false,
	} {
		client, _ := canned(t, "{}", http.StatusNotFound, body)
		_, err := client.LoadTable(t.Context(), salesOrders)
		require.Error(t, err)
		require.Equal(t, want, errors.Is(err, catalog.ErrNotFound), body)
	}
}

func TestMalformedTablesAreErrors(t *testing.T) {
	table := func(field string) string {
		return `{"metadata-location":"s3://b/m","metadata":{"format-version":2,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"s3://b","last-sequence-number":0,
		"last-updated-ms":1,"last-column-id":1,"current-schema-id":0,"schemas":[{"type":"struct","schema-id":0,"fields":[` + field + `]}],"default-spec-id":0,
		"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}]}}`
	}
	const column = `{"id":1,"name":"a","required":false,"type":%s}`
	valid := table(fmt.Sprintf(column, `"int"`))
	client, _ := canned(t, "{}", http.StatusOK, valid)
	_, err := client.LoadTable(t.Context(), salesOrders)
	require.NoError(t, err)

	for name, body := range map[string]string{
		"empty": "", "html": "<html>", "no metadata": "{}", "null": `{"metadata":null}`, "cut": valid[:200], "array": "[]",
		"unknown type": table(fmt.Sprintf(column, `"int128"`)), "bad decimal": table(fmt.Sprintf(column, `"decimal(99,1)"`)),
		"twice the id":   table(fmt.Sprintf(column+","+column, `"int"`, `"int"`)),
		"no such schema": strings.Replace(valid, `"current-schema-id":0`, `"current-schema-id":7`, 1),
		"deep":           table(fmt.Sprintf(column, strings.Repeat(`{"type":"list","element-id":2,"element-required":false,"element":`, 5000)+`"int"`+strings.Repeat("}", 5000))),
	} {
		client, _ := canned(t, "{}", http.StatusOK, body)
		_, err := client.LoadTable(t.Context(), salesOrders)
		require.Error(t, err, name)
		require.NotErrorIs(t, err, catalog.ErrNotFound, name)
	}
}

func TestServerConfigOnlyRoutes(t *testing.T) {
	client, requests := canned(t, `{"defaults":{"snapshot-loading-mode":"refs"},
		"overrides":{"prefix":"p","uri":"http://127.0.0.1:0","rest.sigv4-enabled":"true","token":"theirs","header.Authorization":"theirs"}}`, http.StatusBadRequest, "")
	_, err := client.LoadTable(t.Context(), salesOrders)
	require.Error(t, err)
	require.Equal(t, []string{"GET /v1/p/namespaces/sales/tables/orders Bearer our-token"}, *requests)
}

func TestMissingEndpointsAreNamed(t *testing.T) {
	client, requests := canned(t, `{"endpoints":["GET /v1/{prefix}/namespaces/{namespace}"]}`, http.StatusOK, "{}")
	_, err := client.Views(t.Context(), salesOrders.Namespace)
	require.ErrorContains(t, err, "GET /v1/{prefix}/namespaces/{namespace}/views")
	_, err = client.Namespaces(t.Context(), nil)
	require.ErrorIs(t, err, catalog.ErrUnsupported)
	require.ErrorContains(t, client.DropNamespace(t.Context(), salesOrders.Namespace), "DELETE /v1/{prefix}/namespaces/{namespace}")
	require.Empty(t, *requests)
}

func TestNamesAddressTheRightObjectOrAreRefused(t *testing.T) {
	client, requests := canned(t, "{}", http.StatusBadRequest, "")
	for _, name := range []string{"a%41", "100%", "a/b", "..", ".", `a\b`, "a\x1fb", "a+b", "a;b", " a", ""} {
		require.Error(t, client.DropTable(t.Context(), catalog.Ident{Namespace: []string{"sales"}, Name: name}, "", false), name)
		require.Error(t, client.DropNamespace(t.Context(), []string{"sales", name}), name)
	}
	require.Empty(t, *requests)

	_, err := client.LoadTable(t.Context(), catalog.Ident{Namespace: []string{"a b", "é.?"}, Name: "x?y#z 表"})
	require.Error(t, err)
	require.Equal(t, []string{"GET /v1/namespaces/a%20b%1F%C3%A9.%3F/tables/x%3Fy%23z%20%E8%A1%A8 Bearer our-token"}, *requests)
}
