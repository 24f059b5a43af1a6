"""The controller: settings, input, states and the step that joins them."""
