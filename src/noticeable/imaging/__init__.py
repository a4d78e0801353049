"""Files and pixels with their colour description; colour maths; codecs."""
