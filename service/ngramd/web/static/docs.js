// Starts Swagger UI. The examples name a model, which a service with keys tells only to a caller
// who has one, so the description is fetched again once a key is given.

let key = "";

const authorize = (original, system) => (schemes) => {
  key = schemes.key.value;
  original(schemes);
  system.specActions.download();
};

function requestInterceptor(request) {
  if (request.loadSpec && key) request.headers.Authorization = `Bearer ${key}`;
  return request;
}

SwaggerUIBundle({
  url: "openapi.json",
  dom_id: "#api",
  validatorUrl: null,
  syntaxHighlight: false, // Answers can be long, and colouring them is slow.
  tryItOutEnabled: true,
  defaultModelsExpandDepth: 0,
  requestInterceptor,
  plugins: [() => ({ statePlugins: { auth: { wrapActions: { authorize } } } })],
});
