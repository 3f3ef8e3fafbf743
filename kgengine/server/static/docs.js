// Left alone, it sends the server's address to a validator on the internet.
SwaggerUIBundle({ url: "openapi.json", dom_id: "#api", validatorUrl: null });
