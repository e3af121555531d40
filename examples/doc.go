// Package examples holds small programs that use assignor with franz-go, one
// in each directory. docs/examples.md describes them.
package examples
