"""The Examine and Compare screens: inputs on one side, the result beside them."""
