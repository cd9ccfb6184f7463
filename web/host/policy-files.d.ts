declare module "*.policy" {
  const text: string;
  export default text;
}
