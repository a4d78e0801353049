"""From a folder of images to encoded, scored conditions."""
