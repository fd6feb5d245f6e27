"""The bundled metrics, written as any plugin's are."""
